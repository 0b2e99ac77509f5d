/** A seeded simulation of servers under overload, for {@code concurrency=auto} and its peers. */
@NullMarked
package io.sluice.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
