/**
 * Concurrency limits that are computed at run time, and the algorithm of {@code concurrency=auto}. Start with {@link
 * io.sluice.internal.limit.adaptive.DynamicConcurrencyLimit} and {@code AutoConcurrencyAlgorithm}; {@link
 * io.sluice.internal.limit.adaptive.Tuning} has every parameter.
 *
 * <p>A call's <i>concurrency</i> is the number of calls in flight at its admission, including itself. A resource's
 * <i>capacity</i> is the number of calls that it serves at once without queueing: the knee of its latency curve.
 * Likelihoods are natural logarithms.
 */
@NullMarked
package io.sluice.internal.limit.adaptive;

import org.jspecify.annotations.NullMarked;
