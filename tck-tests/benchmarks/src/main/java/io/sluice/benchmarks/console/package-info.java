/** Fixtures for measuring the overhead of an open console. */
@NullMarked
package io.sluice.benchmarks.console;

import org.jspecify.annotations.NullMarked;
