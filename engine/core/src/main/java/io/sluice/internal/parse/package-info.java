/**
 * Parses and validates configuration properties into the model of {@code io.sluice.rule}.
 *
 * <p>{@code ConfigKey} is the table of properties. {@code RuleFiles} reads a file into entries. {@code RuleSetParser}
 * groups entries into a {@code ConfigSection} for each rule, which decodes each value with {@code ValueText} and
 * parses it by its {@code ValueType}.
 * {@code RuleFactory} then builds the rule, and {@code RuleValidator} checks the combination of its properties.
 *
 * <p>A new rule property needs a constant in {@code ConfigKey}, a component of {@code Rule} that {@code RuleFactory}
 * sets, its prerequisites and conflicts in {@code RuleValidator}, and a row in {@code docs/keys.md}.
 */
@NullMarked
package io.sluice.internal.parse;

import org.jspecify.annotations.NullMarked;
