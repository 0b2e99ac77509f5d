package io.sluice.internal.parse;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import io.sluice.rule.RuleSet;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Parses configuration entries into a {@link RuleSet}. The static methods report each validation error and return what
 * they could parse. An instance holds the state of one parse.
 */
public final class RuleSetParser {
    static final int MAX_ENTRIES = 100_000;

    private static final int MAX_RULES = 20_000;
    /** The characters that separate list elements, condition values, glob literals and path segments. */
    private static final String DELIMITERS = ",|*/";
    /** Each delimited part of a list value allocates objects, so this limit is what bounds memory usage. */
    private static final int MAX_DELIMITERS = 250_000;
    /** Each use of a group, and each condition on an alias, copies the targets, so the total needs a separate bound. */
    private static final int MAX_ALIAS_EXPANSION_LENGTH = 500_000;

    private static final List<ConfigKey> ALIASED_PROPERTIES = List.of(
            ConfigKey.RESOURCE, ConfigKey.YIELD_TO, ConfigKey.WHEN, ConfigKey.UNLESS, ConfigKey.ALLOW, ConfigKey.DENY);
    private static final String OVERRIDE_ORIGIN = "override";

    private final BoundedErrorSink errors;
    private final ConfigSection globalSection;
    /** The rules that are not parsed yet, by id. Clearing it ends the parse. */
    private final SortedMap<String, ConfigSection> pendingSections = new TreeMap<>();

    private final Set<String> ruleIdsWithUnknownProperty = new HashSet<>();
    private final Map<String, String> ruleIdsByNormalizedId = new HashMap<>();
    private long delimiterCount;
    private long aliasExpansionLength;

    // The components of the result.
    private final SortedMap<String, Rule> rules = new TreeMap<>();
    private final Map<String, Map<String, String>> ruleProperties = new HashMap<>();
    private final Map<String, ConfigEntry> canonicalEntries = new LinkedHashMap<>();

    private RuleSetParser(Consumer<ValidationError> errors) {
        this.errors = new BoundedErrorSink(errors);
        globalSection = new ConfigSection("", this.errors);
    }

    /** Parses {@code properties}, which have no origin. */
    public static RuleSet parse(Map<String, String> properties, Consumer<ValidationError> errors) {
        return parse(toEntries("", properties, ""), errors);
    }

    /** Parses {@code entries}. An entry replaces an earlier entry that has the same name and a different origin. */
    public static RuleSet parse(List<ConfigEntry> entries, Consumer<ValidationError> errors) {
        return new RuleSetParser(errors).parseEntries(entries);
    }

    /**
     * Returns {@code base} with {@code overrides} applied. The rules without an override are reused, not parsed again.
     *
     * @param overrides by rule id, the properties without their prefix
     */
    public static RuleSet applyOverrides(
            RuleSet base, Map<String, Map<String, String>> overrides, Consumer<ValidationError> errors) {
        var entries = new ArrayList<>(base.entries().values());
        var unchangedRules = new HashMap<>(base.rules());
        overrides.forEach((ruleId, properties) -> {
            for (ConfigEntry entry : toEntries(ConfigKey.RULE_PREFIX + ruleId + ".", properties, OVERRIDE_ORIGIN)) {
                entries.add(entry);
                if (PropertyName.tryParse(entry.name()) instanceof PropertyName name) {
                    unchangedRules.remove(name.ruleId());
                }
            }
        });
        var parser = new RuleSetParser(errors);
        unchangedRules.forEach((ruleId, rule) -> {
            parser.rules.put(ruleId, rule);
            parser.ruleProperties.put(ruleId, base.ruleProperties().getOrDefault(ruleId, Map.of()));
        });
        return parser.parseEntries(entries);
    }

    private static List<ConfigEntry> toEntries(String prefix, Map<String, String> properties, String origin) {
        return properties.entrySet().stream()
                .map(property ->
                        new ConfigEntry(prefix + property.getKey(), Objects.toString(property.getValue(), ""), origin))
                .toList();
    }

    private RuleSet parseEntries(List<ConfigEntry> entries) {
        groupIntoSections(entries);
        globalSection.parseValues();
        var globalFactory = new GlobalConfigFactory(globalSection);
        GlobalConfig globalConfig = globalFactory.createGlobalConfig();
        AliasResolver aliases = globalFactory.createAliasResolver();
        addCanonicalEntries(globalSection, globalSection.toCanonicalMap());
        // Releasing each section once it is parsed halves the peak memory usage of a large rule set.
        while (!pendingSections.isEmpty() && !errors.isLimitExceeded()) {
            ConfigSection section = pendingSections.pollFirstEntry().getValue();
            if (ruleProperties.get(section.getRuleId()) instanceof Map<String, String> reusedProperties) {
                validateRuleId(section);
                addCanonicalEntries(section, reusedProperties);
                continue;
            }
            section.parseValues();
            if (!section.getConfiguredProperties().isEmpty()) {
                validateRuleId(section);
                addRule(section, aliases);
            }
        }
        return new RuleSet(
                Collections.unmodifiableSortedMap(rules),
                globalConfig,
                Collections.unmodifiableMap(ruleProperties),
                Collections.unmodifiableMap(canonicalEntries),
                ConfigKey.SECRET_NAMES);
    }

    /** Adds each entry to its section, and stops at the first size limit that is exceeded. */
    private void groupIntoSections(List<ConfigEntry> entries) {
        int entryCount = 0;
        for (ConfigEntry entry : entries) {
            if (!PropertyName.hasSluicePrefix(entry.name())) {
                continue;
            }
            addToSection(entry);
            if (++entryCount > MAX_ENTRIES || pendingSections.size() > MAX_RULES) {
                errors.reportError(
                        entry, "exceeds the limit of " + MAX_RULES + " rules or " + MAX_ENTRIES + " properties");
                pendingSections.clear();
                return;
            }
            if (delimiterCount > MAX_DELIMITERS) {
                errors.reportError(
                        entry,
                        "exceeds the limit of " + MAX_DELIMITERS
                                + " of the characters , | * and / in all lists together");
                pendingSections.clear();
                return;
            }
            if (errors.isLimitExceeded()) {
                return;
            }
        }
    }

    private void addToSection(ConfigEntry entry) {
        try {
            PropertyName name = PropertyName.parse(entry.name(), true);
            ConfigSection section = name.configKey().isGlobal()
                    ? globalSection
                    : pendingSections.computeIfAbsent(name.ruleId(), ruleId -> new ConfigSection(ruleId, errors));
            if (name.configKey().getKind().isList()) {
                delimiterCount += entry.value()
                        .chars()
                        .filter(c -> DELIMITERS.indexOf(c) >= 0)
                        .count();
            }
            if (delimiterCount <= MAX_DELIMITERS) {
                section.addEntry(name, entry);
            }
        } catch (SyntaxException e) {
            errors.reportError(entry, e.getMessage());
            // The segments of sluice.rule.<id>.<property>.
            String[] segments = entry.name().split("\\.", 4);
            if (segments.length == 4) {
                ruleIdsWithUnknownProperty.add(segments[2]);
            }
        }
    }

    /** Ids that differ only in case or punctuation are ambiguous in environment variables, and nearly always a typo. */
    private void validateRuleId(ConfigSection section) {
        String ruleId = section.getRuleId();
        String normalizedId = ruleId.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
        String conflictingId = ruleIdsByNormalizedId.putIfAbsent(normalizedId, ruleId);
        if (conflictingId != null) {
            section.reportError(
                    section.getConfiguredProperties().getFirst(),
                    "the rule ids " + ruleId + " and " + conflictingId + " differ only in case or punctuation; use the"
                            + " same id if they are one rule, or rename one");
        }
    }

    private void addRule(ConfigSection section, AliasResolver aliases) {
        if (!reserveAliasExpansion(section, aliases)) {
            pendingSections.clear();
            return;
        }
        String ruleId = section.getRuleId();
        Rule rule = new RuleFactory(section, aliases).createRule();
        new RuleValidator(rule, section, globalSection).validate(ruleIdsWithUnknownProperty.contains(ruleId));
        if (!section.isInvalid(ConfigKey.RESOURCE)) {
            Map<String, String> properties = section.toCanonicalMap();
            rules.put(ruleId, rule);
            ruleProperties.put(ruleId, properties);
            addCanonicalEntries(section, properties);
        }
    }

    /** Adds the rule's alias expansions to the total. Returns false, and reports an error, if it exceeds the limit. */
    private boolean reserveAliasExpansion(ConfigSection section, AliasResolver aliases) {
        for (ConfigKey property : ALIASED_PROPERTIES) {
            for (ResourcePattern pattern : section.getList(property, ResourcePattern.class)) {
                aliasExpansionLength += aliases.computeExpansionLength(pattern);
                if (aliasExpansionLength > MAX_ALIAS_EXPANSION_LENGTH) {
                    break;
                }
            }
            for (ParsedCondition condition : section.getList(property, ParsedCondition.class)) {
                aliasExpansionLength += aliases.computeExpansionLength(condition);
            }
            if (aliasExpansionLength > MAX_ALIAS_EXPANSION_LENGTH) {
                section.reportError(
                        property,
                        "exceeds the limit of " + MAX_ALIAS_EXPANSION_LENGTH + " characters of expanded aliases in all"
                                + " rules together");
                return false;
            }
        }
        return true;
    }

    private void addCanonicalEntries(ConfigSection section, Map<String, String> canonicalValues) {
        for (ConfigKey property : section.getConfiguredProperties()) {
            String value = canonicalValues.get(property.getName());
            if (value != null) {
                String fullName = property.getFullName(section.getRuleId());
                canonicalEntries.put(fullName, new ConfigEntry(fullName, value, section.getOrigin(property)));
            }
        }
    }
}
