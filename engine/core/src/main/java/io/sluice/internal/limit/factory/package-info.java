/** Builds the limits of a rule. It depends on every limit package, and none of them depends on it. */
@NullMarked
package io.sluice.internal.limit.factory;

import org.jspecify.annotations.NullMarked;
