/**
 * The immutable model of validated rules, which {@code io.sluice.Rules} exposes. It depends on no other package of
 * Sluice: the parser creates its records and supplies the implementations of its interfaces.
 */
@NullMarked
package io.sluice.rule;

import org.jspecify.annotations.NullMarked;
