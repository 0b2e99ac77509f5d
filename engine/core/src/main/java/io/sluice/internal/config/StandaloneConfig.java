package io.sluice.internal.config;

import io.sluice.internal.parse.EnvironmentNames;
import io.sluice.internal.parse.RuleFiles;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves one rule file without a container. The system properties and the environment, which MicroProfile Config
 * ranks above a file, supply the profile and the values of expressions. They do not add or override rules.
 */
public final class StandaloneConfig {
    private static final String EXPRESSIONS_PROPERTY = "mp.config.property.expressions.enabled";
    /** MicroProfile Config converts any other text to false. */
    private static final Set<String> TRUE_VALUES = Set.of("true", "1", "yes", "y", "on");

    private StandaloneConfig() {}

    /** Reads and resolves {@code file}. An I/O error is a validation error. */
    public static ResolvedConfig resolveFile(Path file) {
        var errors = new ArrayList<ValidationError>();
        List<ConfigEntry> entries = RuleFiles.read(file, errors::add);
        String profileList = lookUpExternal(List.of(Profiles.PROPERTY));
        Profiles profiles = Profiles.parse(profileList != null ? profileList : findValue(entries, Profiles.PROPERTY));
        String expressionsSetting = Objects.requireNonNullElse(lookUpExternal(List.of(EXPRESSIONS_PROPERTY)), "");
        var resolver = new ConfigResolver(
                profiles,
                expressionsSetting.isEmpty() || TRUE_VALUES.contains(expressionsSetting.toLowerCase(Locale.ROOT)));
        errors.forEach(resolver::addError);
        resolver.addFile(entries);
        return resolver.resolve(
                name -> lookUpExternal(profiles.listVariants(name).reversed()));
    }

    private static String findValue(List<ConfigEntry> entries, String name) {
        return entries.stream()
                .filter(entry -> entry.name().equals(name))
                .map(ConfigEntry::value)
                .findFirst()
                .orElse("");
    }

    /** Returns the first of {@code names} that is a system property, or else an environment variable, or null. */
    private static @Nullable String lookUpExternal(List<String> names) {
        Stream<String> variableNames = names.stream()
                .flatMap(name ->
                        Stream.of(name, name.replaceAll("[^A-Za-z0-9]", "_"), EnvironmentNames.toVariableName(name)));
        return Stream.concat(
                        lookUpAll(names.stream(), System.getProperties()::getProperty),
                        lookUpAll(variableNames, System::getenv))
                .findFirst()
                .orElse(null);
    }

    private static Stream<String> lookUpAll(Stream<String> names, Function<String, @Nullable String> lookUpValue) {
        return names.flatMap(name -> Stream.ofNullable(lookUpValue.apply(name)));
    }
}
