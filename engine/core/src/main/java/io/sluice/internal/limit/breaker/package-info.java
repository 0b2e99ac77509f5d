/** The circuit breaker and its sliding window of call outcomes. */
@NullMarked
package io.sluice.internal.limit.breaker;

import org.jspecify.annotations.NullMarked;
