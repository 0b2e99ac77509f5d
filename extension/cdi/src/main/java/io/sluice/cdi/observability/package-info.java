/** Publishes an application's state through its container: CDI events, MicroProfile Metrics and OpenTelemetry. */
@NullMarked
package io.sluice.cdi.observability;

import org.jspecify.annotations.NullMarked;
