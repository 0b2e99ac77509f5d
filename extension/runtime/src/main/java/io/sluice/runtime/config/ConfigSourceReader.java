package io.sluice.runtime.config;

import io.sluice.internal.config.Profiles;
import io.sluice.internal.config.Profiles.UnprefixedName;
import io.sluice.internal.parse.PropertyName;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads Sluice's properties, and those that its expressions refer to, from one config source. */
final class ConfigSourceReader {
    /**
     * The names to look up in addition to the Sluice properties that a source lists.
     *
     * @param referencedNames the names that expressions refer to
     * @param probedNames the names to try on a source that lists no names at all, such as JNDI
     */
    record Query(Set<String> referencedNames, Set<String> probedNames) {}

    /**
     * The result of one read.
     *
     * @param values by the names that the source uses
     * @param possiblyIncomplete whether the source listed no names, or a name without a value, as a source does that
     *     suppresses its own I/O errors
     */
    record Result(Map<String, String> values, boolean possiblyIncomplete) {}

    private ConfigSourceReader() {}

    static Result read(ConfigSource source, Profiles profiles, Query query) {
        Set<String> listedNames = source.getPropertyNames();
        Map<String, String> values = new HashMap<>();
        boolean possiblyIncomplete = listedNames.isEmpty();
        for (String name : selectRelevantNames(listedNames, profiles, query.referencedNames())) {
            possiblyIncomplete |= !copyValue(source, name, values);
        }
        Set<String> additionalNames = new HashSet<>(query.referencedNames());
        if (listedNames.isEmpty()) {
            additionalNames.addAll(query.probedNames());
        }
        for (String name : additionalNames) {
            profiles.listVariants(name).forEach(variant -> copyValue(source, variant, values));
        }
        return new Result(values, possiblyIncomplete);
    }

    /** Converts the {@code values} that were read from {@code source}, and reports those that cannot take effect. */
    static List<ConfigEntry> createEntries(
            ConfigSource source, Map<String, String> values, Consumer<ValidationError> errors) {
        if (values.keySet().stream().anyMatch(ConfigSourceReader::isUtf16SluiceProperty)) {
            errors.accept(new ValidationError("config source", source.getName(), "is a UTF-16 file; save it as UTF-8"));
            return List.of();
        }
        List<ConfigEntry> entries = new ArrayList<>();
        values.forEach((name, value) -> {
            ConfigEntry entry = source.createEntry(ConfigFiles.stripByteOrderMark(name), value, errors);
            if (findIntendedName(PropertyName.removeProfile(entry.name())) instanceof PropertyName intendedName) {
                errors.accept(new ValidationError(
                        entry.name(), entry.origin(), "is not a known property; did you mean " + intendedName + "?"));
            }
            entries.add(entry);
        });
        return List.copyOf(entries);
    }

    /** Returns the property that {@code name} spells with Sluice's Java package as its prefix, or null. */
    private static @Nullable PropertyName findIntendedName(String name) {
        return name.startsWith("io.sluice.") ? PropertyName.tryParse(name.substring("io.".length())) : null;
    }

    /** Returns whether {@code name} is a Sluice property from a UTF-16 file that was decoded as UTF-8 or Latin-1. */
    private static boolean isUtf16SluiceProperty(String name) {
        return name.indexOf('\0') >= 0 && name.replace("\0", "").contains("sluice.");
    }

    private static Set<String> selectRelevantNames(
            Set<String> listedNames, Profiles profiles, Set<String> referencedNames) {
        Set<String> names = new HashSet<>();
        Set<String> variables = new HashSet<>();
        for (String listedName : listedNames) {
            UnprefixedName unprefixed = profiles.stripPrefix(ConfigFiles.stripByteOrderMark(listedName));
            if (unprefixed == null) {
                continue;
            }
            if (unprefixed.isEnvironmentVariable()) {
                variables.add(listedName);
            } else if (PropertyName.hasSluicePrefix(unprefixed.name())
                    || referencedNames.contains(unprefixed.name())
                    || findIntendedName(unprefixed.name()) != null
                    || isUtf16SluiceProperty(listedName)) {
                names.add(listedName);
            }
        }
        if (!variables.isEmpty()) {
            // SmallRye Config 4 also lists each variable under a dotted alias, such as sluice.rule.orders.warm.up.
            Set<String> normalizedVariables = new HashSet<>();
            variables.forEach(variable -> normalizedVariables.add(toLowerAlphanumeric(variable)));
            names.removeIf(name -> normalizedVariables.contains(toLowerAlphanumeric(name)));
            names.addAll(variables);
        }
        return names;
    }

    private static String toLowerAlphanumeric(String name) {
        return name.replaceAll("[^A-Za-z0-9]", "").toLowerCase(Locale.ROOT);
    }

    /** Copies the value of {@code name} into {@code values}, and returns whether the source has one. */
    private static boolean copyValue(ConfigSource source, String name, Map<String, String> values) {
        String value = source.getValue(name);
        if (value != null) {
            values.put(name, value);
        }
        return value != null;
    }
}
