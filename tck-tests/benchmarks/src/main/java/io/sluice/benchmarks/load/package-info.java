/** Open-loop load generation against a real server, and its latency chart. */
@NullMarked
package io.sluice.benchmarks.load;

import org.jspecify.annotations.NullMarked;
