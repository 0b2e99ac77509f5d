package io.sluice.internal.parse;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps environment variables such as {@code SLUICE_RULE_ORDERS_RATE} to property names. A variable name has lost the
 * case and punctuation of the property name, so the mapping uses the known rule ids.
 */
public final class EnvironmentNames {
    private static final Pattern NON_ALPHANUMERIC = Pattern.compile("[^A-Z0-9]");
    private static final Pattern INDEXED_VARIABLE = Pattern.compile("(.+)_(\\d{1,6})_?");
    private static final String RULE_VARIABLE_PREFIX = toVariableName(ConfigKey.RULE_PREFIX);
    private static final Map<String, ConfigKey> PROPERTIES_BY_VARIABLE = Arrays.stream(ConfigKey.values())
            .collect(toUnmodifiableMap(property -> toVariableName(property.getName()), property -> property));

    private final Map<String, String> ruleIdsByVariable = new HashMap<>();

    /** Creates the mapping for an application whose other config sources and files define {@code knownRuleIds}. */
    public EnvironmentNames(Collection<String> knownRuleIds) {
        knownRuleIds.forEach(ruleId -> ruleIdsByVariable.put(toVariableName(ruleId), ruleId));
    }

    /** Returns the environment variable that sets {@code propertyName}. */
    public static String toVariableName(String propertyName) {
        return NON_ALPHANUMERIC.matcher(propertyName.toUpperCase(Locale.ROOT)).replaceAll("_");
    }

    /**
     * Returns the property that {@code variableName} sets, or null if the variable is to be ignored. An unknown rule id
     * is converted to lower case with hyphens. An unknown variable under {@code SLUICE_RULE_} maps to an unknown
     * property, which the parser then reports.
     */
    public @Nullable String toPropertyName(String variableName) {
        String normalized = toVariableName(variableName);
        Matcher indexed = INDEXED_VARIABLE.matcher(normalized);
        String indexSuffix = indexed.matches() ? "[" + indexed.group(2) + "]" : "";
        String baseName = indexSuffix.isEmpty() ? normalized : indexed.group(1);
        if (baseName.startsWith(RULE_VARIABLE_PREFIX)) {
            return ConfigKey.RULE_PREFIX
                    + toRuleProperty(baseName.substring(RULE_VARIABLE_PREFIX.length()))
                    + indexSuffix;
        }
        ConfigKey property = PROPERTIES_BY_VARIABLE.get(baseName);
        return property != null
                        && property.isGlobal()
                        && (indexSuffix.isEmpty() || property.getKind().isList())
                ? property.getName() + indexSuffix
                : null;
    }

    /**
     * Converts {@code ID_PROPERTY} to {@code id.property} by trying each underscore as the separator. A known id takes
     * precedence over a new one; after that, the longest property name does.
     */
    private String toRuleProperty(String name) {
        String matchWithNewId = null;
        String matchWithUnknownProperty = null;
        for (int separator = name.indexOf('_', 1); separator >= 0; separator = name.indexOf('_', separator + 1)) {
            String idPart = name.substring(0, separator);
            String propertyPart = name.substring(separator + 1);
            String knownId = ruleIdsByVariable.get(idPart);
            ConfigKey property = PROPERTIES_BY_VARIABLE.get(propertyPart);
            if (property == null || property.isGlobal()) {
                if (knownId != null) {
                    matchWithUnknownProperty = knownId + "." + toKebabCase(propertyPart);
                }
            } else if (knownId != null) {
                return knownId + "." + property.getName();
            } else if (matchWithNewId == null) {
                matchWithNewId = toKebabCase(idPart) + "." + property.getName();
            }
        }
        if (matchWithNewId != null) {
            return matchWithNewId;
        }
        return matchWithUnknownProperty != null
                ? matchWithUnknownProperty
                : toKebabCase(name).replaceFirst("-", ".");
    }

    private static String toKebabCase(String snakeCase) {
        return snakeCase.toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
