/** Each class with a {@code main} method is one benchmark: {@code mvn -Pbenchmark -Dbenchmark=<class>}. */
@NullMarked
package io.sluice.benchmarks;

import org.jspecify.annotations.NullMarked;
