/** Compiles a rule set for one guard, so that a call looks nothing up by name. */
@NullMarked
package io.sluice.internal.plan;

import org.jspecify.annotations.NullMarked;
