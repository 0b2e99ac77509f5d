package io.sluice.runtime.config;

import static java.util.stream.Collectors.toSet;

import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.PropertyName;
import io.sluice.internal.parse.ResourcePatternParser;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reinterprets the endpoint names of Sentinel's files that the application does not have. Sentinel's JAX-RS adapter
 * names {@code GET /orders/search} as {@code GET:/orderssearch} if the method's {@code @Path} has no leading slash, and
 * only the application's endpoints can show that such a name lacks one.
 */
public final class SentinelPaths {
    private static final Pattern SENTINEL_ORIGIN = Pattern.compile("(?i)\\.json\\b");

    private SentinelPaths() {}

    /** Returns whether {@code origin} is a line of one of Sentinel's files. */
    public static boolean isSentinelOrigin(String origin) {
        return SENTINEL_ORIGIN.matcher(origin).find();
    }

    /** Returns {@code entries}, with each endpoint that has one of {@code errors} in the notation that may lack a slash. */
    static List<ConfigEntry> convertUnmatchedPaths(List<ConfigEntry> entries, List<ValidationError> errors) {
        Set<String> invalidProperties = errors.stream()
                .map(ValidationError::property)
                .filter(SentinelPaths::isResourceProperty)
                .collect(toSet());
        return entries.stream()
                .map(entry -> invalidProperties.contains(entry.name()) && isSentinelOrigin(entry.origin())
                        ? convertPath(entry)
                        : entry)
                .toList();
    }

    private static boolean isResourceProperty(String name) {
        return PropertyName.tryParse(name) instanceof PropertyName parsedName
                && (parsedName.configKey() == ConfigKey.RESOURCE || parsedName.configKey() == ConfigKey.YIELD_TO);
    }

    private static ConfigEntry convertPath(ConfigEntry entry) {
        String joinedPath = entry.value().replaceFirst(" /", ":/");
        return ResourcePatternParser.isJoinedPath(joinedPath)
                ? new ConfigEntry(entry.name(), joinedPath, entry.origin())
                : entry;
    }
}
