package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.NumberSyntax;
import io.sluice.rule.ConfigEntry;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A translated rule that has no id yet. */
final class RuleDraft {
    private final SentinelEntry entry;
    private final List<String> idParts = new ArrayList<>();
    private final Map<ConfigKey, String> properties = new EnumMap<>(ConfigKey.class);

    RuleDraft(EntryKind kind, SentinelEntry entry) {
        this.entry = entry;
        idParts.add(kind.getName());
    }

    /** Returns a draft for the resource of {@code entry}. */
    static RuleDraft forResource(EntryKind kind, SentinelEntry entry) throws TranslationException {
        return new RuleDraft(kind, entry)
                .addIdPart(entry.getString("resource"))
                .setProperty(ConfigKey.RESOURCE, ResourceNames.translateResource(entry));
    }

    /** Formats {@code number} in the syntax of Sluice's values, which is valid JSON too. */
    static String formatNumber(BigDecimal number) {
        return NumberSyntax.formatNumber(number);
    }

    /** Appends to the rule's identity. {@code part} must distinguish the rule, and must not depend on its threshold. */
    RuleDraft addIdPart(String part) {
        idParts.add(part);
        return this;
    }

    RuleDraft setProperty(ConfigKey property, Object value) {
        properties.put(property, value instanceof BigDecimal number ? formatNumber(number) : value.toString());
        return this;
    }

    /** Appends {@code element} to a list property. */
    RuleDraft addElement(ConfigKey property, String element) {
        properties.merge(property, element, (list, appended) -> list + ", " + appended);
        return this;
    }

    /** Returns the number of characters in all property values. */
    long computeValueLength() {
        return properties.values().stream().mapToLong(String::length).sum();
    }

    SentinelEntry getEntry() {
        return entry;
    }

    List<String> getIdParts() {
        return List.copyOf(idParts);
    }

    /** Returns the properties by their names without a prefix. */
    Map<String, String> getProperties() {
        var propertiesByName = new LinkedHashMap<String, String>();
        properties.forEach((property, value) -> propertiesByName.put(property.getName(), value));
        return propertiesByName;
    }

    List<ConfigEntry> toConfigEntries(String ruleId) {
        return properties.entrySet().stream()
                .map(property ->
                        new ConfigEntry(property.getKey().getFullName(ruleId), property.getValue(), entry.origin()))
                .toList();
    }
}
