package io.sluice.console.edit;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An atomic change to one or more rules.
 *
 * @param replacesRules whether the properties replace their rules; an empty map then removes its rule
 * @param ttl null for a permanent edit
 */
public record EditRequest(
        Map<String, Map<String, String>> propertiesByRuleId,
        boolean replacesRules,
        @Nullable Duration ttl,
        String author) {}
