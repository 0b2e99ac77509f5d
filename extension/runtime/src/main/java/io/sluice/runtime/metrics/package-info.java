/** The definition of every metric, and the exporters that need no container: Prometheus text and OpenTelemetry. */
@NullMarked
package io.sluice.runtime.metrics;

import org.jspecify.annotations.NullMarked;
