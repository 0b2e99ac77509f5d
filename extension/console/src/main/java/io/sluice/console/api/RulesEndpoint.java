package io.sluice.console.api;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.console.edit.EditRequest;
import io.sluice.console.edit.EditService;
import io.sluice.console.edit.EditSet;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.ProblemException;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.DurationParser;
import io.sluice.internal.parse.PropertyName;
import io.sluice.rule.Rule;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.RuleManager;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@code api/rules} and {@code api/key-table}: reads and edits the active rules, and describes their properties. */
final class RulesEndpoint {
    private static final int MAX_PROPERTIES_PER_EDIT = 500;
    private static final Set<String> EDIT_PARAMETERS = Set.of("ttl", "dry-run");

    private final RuleManager ruleManager;
    private final EditService editService;

    RulesEndpoint(RuleManager ruleManager, EditService editService) {
        this.ruleManager = ruleManager;
        this.editService = editService;
    }

    static Response listPropertyDefinitions() {
        return Response.ofJson(Arrays.stream(ConfigKey.values())
                .filter(configKey -> !configKey.isGlobal())
                .map(configKey -> new JsonFields()
                        .with("name", configKey.getName())
                        .with("group", configKey.getGroup())
                        .with("meaning", configKey.getDescription())
                        .with("example", configKey.getExample())
                        .with("choices", configKey.getChoices()))
                .toList());
    }

    /** Returns the rule with {@code ruleId}, or aborts the request with 404. */
    static Rule requireRule(Rules rules, String ruleId) {
        Rule rule = rules.findRule(ruleId);
        if (rule == null) {
            throw new ProblemException(404, "No rule has the id '" + ruleId + "'.");
        }
        return rule;
    }

    Response listRules() {
        Rules rules = ruleManager.getSluice().rules();
        Map<String, Map<String, String>> propertiesByRuleId = new LinkedHashMap<>();
        rules.getAll().forEach(rule -> propertiesByRuleId.put(rule.id(), rules.keysOf(rule.id())));
        return Response.ofJson(propertiesByRuleId);
    }

    Response getRule(String ruleId) {
        Rules rules = ruleManager.getSluice().rules();
        requireRule(rules, ruleId);
        return Response.ofJson(rules.keysOf(ruleId));
    }

    Response replaceRule(String ruleId, Request request) {
        return editRule(ruleId, /* replacesRule= */ true, request);
    }

    Response patchRule(String ruleId, Request request) {
        return editRule(ruleId, /* replacesRule= */ false, request);
    }

    Response deleteEdits(String ruleId, Request request) {
        requireRepository();
        editService.deleteEdits(ruleId, request.getOperator());
        return Response.ofJson(getActiveProperties(ruleId));
    }

    /** Replaces several rules atomically. A rule with no properties is removed. */
    void replaceRules(Supplier<Map<String, Map<String, String>>> propertiesByRuleId, String operator) {
        requireRepository();
        editService.commitEdit(() -> new EditRequest(propertiesByRuleId.get(), true, null, operator));
    }

    private Response editRule(String ruleId, boolean replacesRule, Request request) {
        requireRepository();
        List<ValidationError> errors = new ArrayList<>();
        Map<String, String> parameters = request.getQueryParameters();
        // Ignoring a misspelled ttl would make the edit permanent.
        parameters.keySet().stream()
                .filter(name -> !EDIT_PARAMETERS.contains(name))
                .forEach(name -> errors.add(createError(name, "is an unknown parameter; expected ttl or dry-run")));
        Duration ttl = parseTtl(parameters.get("ttl"), errors);
        Map<String, String> properties = parseProperties(ruleId, request.readJson(), errors);
        if (!replacesRule
                && ruleManager.getConfiguredRules().findRule(ruleId) == null
                && editService.getStoredEdits().getEditsOf(ruleId).isEmpty()) {
            // A rule that exists only as an override does not survive a restart, so the edit copies its properties.
            getActiveProperties(ruleId).forEach(properties::putIfAbsent);
        }
        var editRequest = new EditRequest(Map.of(ruleId, properties), replacesRule, ttl, request.getOperator());
        boolean dryRun = !parameters.getOrDefault("dry-run", "false").equalsIgnoreCase("false");
        if (dryRun || !errors.isEmpty()) {
            errors.addAll(editService.validateEdit(editRequest));
        } else {
            editService.commitEdit(editRequest);
        }
        return errors.isEmpty() ? Response.ofJson(getActiveProperties(ruleId)) : ValidationErrorJson.toResponse(errors);
    }

    private Map<String, String> getActiveProperties(String ruleId) {
        return ruleManager.getSluice().rules().keysOf(ruleId);
    }

    private void requireRepository() {
        if (!editService.hasRepository()) {
            throw new ProblemException(
                    409,
                    "No edit repository is configured, so edits cannot persist. Set sluice.console.store to a file.");
        }
    }

    private static @Nullable Duration parseTtl(@Nullable String text, List<ValidationError> errors) {
        Duration ttl = text == null ? null : DurationParser.tryParsePositiveDuration(text);
        if (text != null && ttl == null) {
            errors.add(createError("ttl", "'" + text + "' is not a positive duration, such as 30s or 10min"));
        }
        return ttl;
    }

    private static Map<String, String> parseProperties(
            String ruleId, Map<String, JsonValue> body, List<ValidationError> errors) {
        PropertyName sampleName = PropertyName.tryParse(ConfigKey.RATE.getFullName(ruleId));
        if (sampleName == null || !sampleName.ruleId().equals(ruleId)) {
            String message = "'" + ruleId + "' is not a valid rule id; use 1 to 128 ASCII letters, digits, - and _";
            throw new InvalidRulesException(List.of(createError("id", message)));
        }
        String prefix = ConfigKey.RULE_PREFIX + ruleId + ".";
        if (body.isEmpty() || body.size() > MAX_PROPERTIES_PER_EDIT) {
            String message = "an edit must set 1 to " + MAX_PROPERTIES_PER_EDIT + " properties, but this one sets "
                    + body.size() + "; to disable the rule, set mode=disabled";
            throw new InvalidRulesException(List.of(createError(ConfigKey.RULE_PREFIX + ruleId, message)));
        }
        Map<String, String> properties = new HashMap<>();
        body.forEach((fieldName, jsonValue) -> {
            PropertyName name = PropertyName.tryParse(prefix + fieldName.strip());
            String property = name == null ? fieldName : name.toString().substring(prefix.length());
            String value = toPropertyValue(jsonValue);
            if (value == null) {
                errors.add(createError(
                        prefix + property,
                        "must be a string; separate list elements with commas, as in \"10/s, 1000/d\""));
            } else if (properties.put(property, value) != null) {
                errors.add(createError(prefix + property, "is set twice"));
            }
        });
        return properties;
    }

    private static @Nullable String toPropertyValue(JsonValue value) {
        return switch (value.getValueType()) {
            case STRING -> ((JsonString) value).getString().strip();
            case NUMBER, TRUE, FALSE -> value.toString();
            case NULL -> "";
            case ARRAY, OBJECT -> null;
        };
    }

    private static ValidationError createError(String property, String message) {
        return new ValidationError(property, EditSet.ORIGIN, message);
    }
}
