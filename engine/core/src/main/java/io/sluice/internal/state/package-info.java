/**
 * The mutable state of rules. A {@link io.sluice.internal.state.RuleState} lives as long as its rule id, and holds one
 * {@link io.sluice.internal.state.LimiterState}, or one for each key.
 */
@NullMarked
package io.sluice.internal.state;

import org.jspecify.annotations.NullMarked;
