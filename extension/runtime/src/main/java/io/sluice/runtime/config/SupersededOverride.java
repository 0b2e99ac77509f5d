package io.sluice.runtime.config;

import io.sluice.InvalidRulesException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The result of reverting the overrides of one rule that a newer console edit supersedes.
 *
 * @param ruleId the id of the rule
 * @param properties the overridden properties that the edit sets or drops
 * @param failure null if the overrides were reverted; otherwise why the rules would be invalid without them, in which
 *     case they stay active
 */
public record SupersededOverride(
        String ruleId, Set<String> properties, @Nullable InvalidRulesException failure) {}
