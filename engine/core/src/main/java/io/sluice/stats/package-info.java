/** The value types of statistics. Statistics never affect a decision. */
@NullMarked
package io.sluice.stats;

import org.jspecify.annotations.NullMarked;
