package io.sluice.runtime.config;

import java.util.List;

/**
 * Where one application's configuration comes from.
 *
 * @param classLoader resolves class-path names in {@code sluice.files}, and is the context class loader of the threads
 *     that poll the sources
 * @param sources the config sources; of two with the same ordinal, the earlier wins
 * @param profiles the active config profiles; a later one overrides an earlier one
 * @param expressionsEnabled whether <code>${name}</code> in a value is expanded
 */
public record ApplicationConfig(
        ClassLoader classLoader, List<ConfigSource> sources, List<String> profiles, boolean expressionsEnabled) {

    /** Copies the lists. */
    public ApplicationConfig {
        sources = List.copyOf(sources);
        profiles = List.copyOf(profiles);
    }

    /** Returns a configuration with no active profile and with expressions enabled. */
    public static ApplicationConfig of(ClassLoader classLoader, ConfigSource... sources) {
        return new ApplicationConfig(classLoader, List.of(sources), List.of(), true);
    }
}
