/** The load scenarios and toggles of the home page. No other package depends on it. */
@NullMarked
package io.sluice.shop.scenario;

import org.jspecify.annotations.NullMarked;
