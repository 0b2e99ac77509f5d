/** Counters, the latency histogram, the rejection log and breaker events. Recording never blocks or enforces a limit. */
@NullMarked
package io.sluice.internal.metrics;

import org.jspecify.annotations.NullMarked;
