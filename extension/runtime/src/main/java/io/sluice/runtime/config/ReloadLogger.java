package io.sluice.runtime.config;

import static java.util.stream.Collectors.joining;

import io.sluice.Rules;
import io.sluice.internal.parse.PropertyName;
import io.sluice.rule.ValidationError;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Logs the difference between the states before and after a reload, so that each change and error is logged once. */
final class ReloadLogger {
    private static final Logger LOGGER = System.getLogger("io.sluice");
    private static final int MAX_LOGGED_PROPERTIES = 20;

    private ReloadLogger() {}

    static void logRuleChanges(Rules oldRules, Rules newRules) {
        Map<String, String> oldValues = oldRules.toMap();
        Map<String, String> newValues = newRules.toMap();
        Set<String> changedProperties = new TreeSet<>(oldValues.keySet());
        changedProperties.addAll(newValues.keySet());
        changedProperties.removeIf(property -> Objects.equals(oldValues.get(property), newValues.get(property)));
        if (changedProperties.isEmpty()) {
            return;
        }
        String lines = changedProperties.stream()
                .limit(MAX_LOGGED_PROPERTIES)
                .map(property -> "\n  "
                        + formatChange(property, newValues.getOrDefault(property, ""), newRules.getOrigin(property)))
                .collect(joining());
        int omittedCount = changedProperties.size() - MAX_LOGGED_PROPERTIES;
        String suffix = omittedCount > 0 ? "\n  and " + omittedCount + " more properties" : "";
        LOGGER.log(Level.INFO, "Sluice reloaded its rules:" + lines + suffix);
    }

    static void logErrorChanges(List<ValidationError> oldErrors, List<ValidationError> newErrors) {
        if (newErrors.isEmpty() && !oldErrors.isEmpty()) {
            LOGGER.log(Level.INFO, "Sluice's configuration is valid again, and all of it is active");
        } else if (!newErrors.equals(oldErrors)) {
            LOGGER.log(
                    Level.WARNING,
                    "Sluice's configuration has errors; the last valid rules stay active:" + formatErrors(newErrors));
        }
    }

    static void logQuarantinedEdits(
            Map<String, List<ValidationError>> oldErrorsByRuleId,
            Map<String, List<ValidationError>> newErrorsByRuleId) {
        newErrorsByRuleId.forEach((ruleId, errors) -> {
            if (!errors.equals(oldErrorsByRuleId.get(ruleId))) {
                LOGGER.log(
                        Level.WARNING,
                        "Sluice quarantined the stored edit of rule '" + LogText.replaceControlCharacters(ruleId)
                                + "'; correct or delete it in the console:" + formatErrors(errors));
            }
        });
    }

    private static String formatChange(String property, String value, String origin) {
        if (value.isEmpty()) {
            return property + " is unset";
        }
        PropertyName name = PropertyName.tryParse(property);
        // A condition, such as "header:X-Key is abc", may contain an API key.
        boolean secret = name == null || name.configKey().isSecret() || value.contains(" is ");
        return LogText.replaceControlCharacters(
                property + (secret ? " has changed" : "=" + value) + " (" + origin + ")");
    }

    private static String formatErrors(List<ValidationError> errors) {
        return errors.stream().map(error -> "\n  " + error).collect(joining());
    }
}
