package io.sluice.internal.config;

import io.sluice.internal.config.Profiles.UnprefixedName;
import io.sluice.internal.parse.BoundedErrorSink;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.EnvironmentNames;
import io.sluice.internal.parse.PropertyName;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Resolves one value for each property from config sources and rule files, with MicroProfile Config's semantics for
 * ordinals, profiles, environment variables and expressions. Add the sources and files, then call {@link #resolve} once.
 */
public final class ConfigResolver {
    /** Above the application's packaged properties (100), and below any source that an operator controls. */
    private static final int RULE_FILE_ORDINAL = 110;

    private record EntryGroup(int ordinal, List<ConfigEntry> entries) {}

    private final Profiles profiles;
    private final boolean expressionsEnabled;
    private final PropertyMerger merger = new PropertyMerger();
    private final List<ValidationError> errors = new ArrayList<>();
    private final BoundedErrorSink errorSink = new BoundedErrorSink(errors::add);
    private final Set<String> referencedNames = new HashSet<>();
    /** The entries of all rule files, by their profile prefix and canonical name. */
    private final Map<String, ConfigEntry> fileEntries = new HashMap<>();

    /** By name, the unrelated properties that have two values in the files. Each matters only if it is referenced. */
    private final Map<String, ValidationError> conflictErrors = new TreeMap<>();

    private final List<EntryGroup> sourceGroups = new ArrayList<>();

    /** Creates a resolver without sources and files. */
    public ConfigResolver(Profiles profiles, boolean expressionsEnabled) {
        this.profiles = profiles;
        this.expressionsEnabled = expressionsEnabled;
    }

    /** Adds the entries of a config source. Of two sources with the same {@code ordinal}, the earlier wins. */
    public void addSource(int ordinal, List<ConfigEntry> entries) {
        sourceGroups.addFirst(new EntryGroup(ordinal, entries));
    }

    /** Adds the entries of a rule file, and reports those that it may not contain or that another file has set. */
    public void addFile(List<ConfigEntry> entries) {
        for (ConfigEntry entry : entries) {
            String name = PropertyName.removeProfile(entry.name());
            String profilePrefix = entry.name().substring(0, entry.name().length() - name.length());
            if (isIneffectiveInFile(entry)) {
                errorSink.reportError(entry, "has no effect in a rule file; set it in a config source");
            } else if (fileEntries.putIfAbsent(profilePrefix + PropertyMerger.canonicalizeName(name), entry)
                    instanceof ConfigEntry original) {
                var error = new ValidationError(
                        entry.name(),
                        entry.origin(),
                        "is also set in " + original.origin() + "; remove one of the two");
                if (PropertyName.hasSluicePrefix(name)) {
                    errorSink.accept(error);
                } else if (!original.value().equals(entry.value())) {
                    conflictErrors.putIfAbsent(name, error);
                }
            }
        }
    }

    /** Adds an error that occurred while a source or a file was read. */
    public void addError(ValidationError error) {
        errors.add(error);
    }

    /** Merges the sources and files, and expands the expressions in Sluice's properties. */
    public ResolvedConfig resolve() {
        return resolve(_ -> null);
    }

    /** Like {@link #resolve()}, but an expression takes its value from {@code lookUpOverride} if that has one. */
    ResolvedConfig resolve(Function<String, @Nullable String> lookUpOverride) {
        List<EntryGroup> groups = new ArrayList<>(sourceGroups);
        groups.addFirst(new EntryGroup(RULE_FILE_ORDINAL, List.copyOf(fileEntries.values())));
        groups.sort(Comparator.comparingInt(EntryGroup::ordinal));
        EnvironmentNames environmentNames = new EnvironmentNames(collectRuleIds(groups));
        groups.forEach(group -> mergeEntries(group.entries(), environmentNames));

        ExpressionExpander expander = new ExpressionExpander(name -> {
            referencedNames.add(name);
            return lookUpOverride.apply(name) instanceof String value ? value : merger.getValue(name);
        });
        List<ConfigEntry> entries = merger.getSluiceEntries().stream()
                .map(entry -> expressionsEnabled ? expander.expandEntry(entry, errorSink) : entry)
                .toList();
        conflictErrors.forEach((name, error) -> {
            if (referencedNames.contains(name)) {
                errorSink.accept(error);
            }
        });
        return new ResolvedConfig(entries, List.copyOf(errors));
    }

    /** Returns the property names that expressions referred to during {@link #resolve}. */
    public Set<String> getReferencedNames() {
        return referencedNames;
    }

    /** The list of files and the profile are both fixed before any rule file is read. */
    private boolean isIneffectiveInFile(ConfigEntry entry) {
        if (entry.name().equals(Profiles.PROPERTY)) {
            return !Profiles.parse(entry.value()).equals(profiles);
        }
        return profiles.stripPrefix(entry.name()) instanceof UnprefixedName unprefixed
                && PropertyMerger.isFilesProperty(unprefixed.name());
    }

    /** Collects the rule ids in their original spelling, which the name of an environment variable does not keep. */
    private Set<String> collectRuleIds(List<EntryGroup> groups) {
        Set<String> ruleIds = new TreeSet<>();
        for (EntryGroup group : groups) {
            for (ConfigEntry entry : group.entries()) {
                UnprefixedName unprefixed = profiles.stripPrefix(entry.name());
                if (unprefixed != null && unprefixed.name().startsWith(ConfigKey.RULE_PREFIX)) {
                    int idEnd = unprefixed.name().indexOf('.', ConfigKey.RULE_PREFIX.length());
                    if (idEnd > 0) {
                        ruleIds.add(unprefixed.name().substring(ConfigKey.RULE_PREFIX.length(), idEnd));
                    }
                }
            }
        }
        return ruleIds;
    }

    /** Merges one source's entries in profile order, since a profile takes precedence only within its own source. */
    private void mergeEntries(List<ConfigEntry> entries, EnvironmentNames environmentNames) {
        Map<Integer, List<ConfigEntry>> entriesByProfileRank = new TreeMap<>();
        for (ConfigEntry entry : entries) {
            if (profiles.stripPrefix(entry.name()) instanceof UnprefixedName unprefixed) {
                entriesByProfileRank
                        .computeIfAbsent(unprefixed.profileRank(), _ -> new ArrayList<>())
                        .add(normalizeEntry(entry, unprefixed, environmentNames));
            }
        }
        entriesByProfileRank.values().forEach(merger::addLayer);
    }

    private static ConfigEntry normalizeEntry(
            ConfigEntry entry, UnprefixedName unprefixed, EnvironmentNames environmentNames) {
        String property =
                unprefixed.isEnvironmentVariable() ? environmentNames.toPropertyName(unprefixed.name()) : null;
        // A variable that maps to no property keeps its name, since an expression may refer to it.
        return property == null
                ? new ConfigEntry(unprefixed.name(), entry.value(), entry.origin())
                : new ConfigEntry(property, entry.value(), "environment variable " + entry.name());
    }
}
