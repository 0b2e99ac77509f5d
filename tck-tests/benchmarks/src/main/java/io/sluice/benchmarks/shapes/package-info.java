/** Sluice alone, with rules and traffic that the comparison with peers does not cover. */
@NullMarked
package io.sluice.benchmarks.shapes;

import org.jspecify.annotations.NullMarked;
