/** Intercepted beans on Weld. */
@NullMarked
package io.sluice.benchmarks.weld;

import org.jspecify.annotations.NullMarked;
