package io.sluice.internal.config;

import static java.util.stream.Collectors.toSet;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The input of the rule parser.
 *
 * @param entries one for each property, with profiles, environment variables and expressions resolved
 * @param errors the errors in files and expressions, which make {@code entries} unusable
 */
public record ResolvedConfig(List<ConfigEntry> entries, List<ValidationError> errors) {
    /** Returns {@link #errors}, followed by those of {@code laterErrors} that concern another property. */
    public List<ValidationError> mergeErrors(List<ValidationError> laterErrors) {
        Set<String> unresolvedProperties =
                errors.stream().map(ValidationError::property).collect(toSet());
        return Stream.concat(
                        errors.stream(),
                        laterErrors.stream().filter(error -> !unresolvedProperties.contains(error.property())))
                .toList();
    }
}
