package io.sluice.runtime.config;

import io.sluice.internal.config.ResolvedConfig;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.stream.Stream;

/**
 * The resolved configuration at one point in time.
 *
 * @param sourceErrors one for each unavailable config source; its last values are in {@code resolved}, and stay usable
 */
record ConfigSnapshot(ResolvedConfig resolved, List<ValidationError> sourceErrors) {
    static final ConfigSnapshot EMPTY = new ConfigSnapshot(new ResolvedConfig(List.of(), List.of()), List.of());

    List<ConfigEntry> entries() {
        return resolved.entries();
    }

    /** Returns {@code errors}, followed by the errors of the unavailable sources. */
    List<ValidationError> appendSourceErrors(List<ValidationError> errors) {
        return Stream.concat(errors.stream(), sourceErrors.stream()).toList();
    }
}
