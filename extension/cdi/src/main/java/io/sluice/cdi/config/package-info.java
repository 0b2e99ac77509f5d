/** The adapter for MicroProfile Config, and the CDI event for reloads. */
@NullMarked
package io.sluice.cdi.config;

import org.jspecify.annotations.NullMarked;
