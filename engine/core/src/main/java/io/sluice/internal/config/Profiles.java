package io.sluice.internal.config;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses and generates the profile prefixes of property names.
 *
 * @param activeProfiles a later one overrides an earlier one
 */
public record Profiles(List<String> activeProfiles) {
    static final String PROPERTY = "mp.config.profile";

    private static final String VARIABLE_PREFIX = "SLUICE_";

    /** Parses the value of {@code mp.config.profile}, which is a comma-separated list. */
    public static Profiles parse(String profileList) {
        return new Profiles(Arrays.stream(profileList.split(","))
                .map(String::strip)
                .filter(profile -> !profile.isEmpty())
                .toList());
    }

    /**
     * A property name without its profile prefix.
     *
     * @param profileRank 0 if it had no prefix, otherwise the 1-based index of its profile in the active profiles
     */
    public record UnprefixedName(String name, int profileRank) {
        /** Returns whether the name has the form of one of Sluice's environment variables. */
        public boolean isEnvironmentVariable() {
            return name.regionMatches(true, 0, VARIABLE_PREFIX, 0, VARIABLE_PREFIX.length()) && name.indexOf('.') < 0;
        }
    }

    /**
     * Removes a prefix such as {@code %dev.}, or {@code _DEV_} from an environment variable.
     *
     * @return null if {@code name} has a {@code %} prefix that names no active profile
     */
    public @Nullable UnprefixedName stripPrefix(String name) {
        if (!name.startsWith("%") && !name.startsWith("_")) {
            return new UnprefixedName(name, 0);
        }
        int dotIndex = name.indexOf('.');
        for (int rank = activeProfiles.size(); rank > 0; rank--) {
            String profile = activeProfiles.get(rank - 1);
            if (name.startsWith("%")) {
                if (dotIndex > 0
                        && List.of(name.substring(1, dotIndex).split(",", -1)).contains(profile)) {
                    return new UnprefixedName(name.substring(dotIndex + 1), rank);
                }
            } else {
                String prefix = "_" + profile.replaceAll("[^A-Za-z0-9]", "_") + "_";
                if (name.toUpperCase(Locale.ROOT).startsWith(prefix.toUpperCase(Locale.ROOT))) {
                    return new UnprefixedName(name.substring(prefix.length()), rank);
                }
            }
        }
        return name.startsWith("%") ? null : new UnprefixedName(name, 0);
    }

    /** Returns {@code name} without a prefix, and with the prefix of each active profile. */
    public List<String> listVariants(String name) {
        return Stream.concat(Stream.of(name), activeProfiles.stream().map(profile -> "%" + profile + "." + name))
                .toList();
    }
}
