/** The sample shop. */
@NullMarked
package io.sluice.shop;

import org.jspecify.annotations.NullMarked;
