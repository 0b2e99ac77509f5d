/**
 * The {@link io.sluice.internal.limit.Limit} contract, its optional capabilities, and the rate and fixed concurrency
 * limits. Limits receive the current time as an argument, and neither block nor use threads.
 */
@NullMarked
package io.sluice.internal.limit;

import org.jspecify.annotations.NullMarked;
