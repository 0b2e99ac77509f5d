/**
 * Runs a guarded method through a chain of strategies. {@link io.sluice.runtime.invocation.MethodGuard} builds the chain
 * once for each method, and describes it.
 */
@NullMarked
package io.sluice.runtime.invocation;

import org.jspecify.annotations.NullMarked;
