package io.sluice.internal.config;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.PropertyName;
import io.sluice.rule.ConfigEntry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Merges layers of entries, where each added layer overrides those before it. An overridden value is never parsed, so
 * an expression in it need not resolve.
 */
public final class PropertyMerger {
    /** A layer may have two spellings of one canonical name. Both are kept, so that the parser reports the duplicate. */
    private final NavigableMap<String, List<ConfigEntry>> entriesByName = new TreeMap<>();

    /** Adds a layer. A list in one notation ({@code when}) replaces a lower list in the other ({@code when[0]}). */
    public void addLayer(Collection<ConfigEntry> entries) {
        Map<String, List<ConfigEntry>> layer =
                entries.stream().collect(groupingBy(entry -> canonicalizeName(entry.name())));
        for (String name : layer.keySet()) {
            int bracketIndex = name.indexOf('[');
            if (bracketIndex >= 0) {
                entriesByName.remove(name.substring(0, bracketIndex));
            } else {
                removeByPrefix(name + "[");
            }
        }
        entriesByName.putAll(layer);
    }

    @Nullable
    String getValue(String name) {
        List<ConfigEntry> entries = entriesByName.get(name);
        return entries == null ? null : entries.getFirst().value();
    }

    /** Returns the merged entries of Sluice's own properties, sorted by name. */
    public List<ConfigEntry> getSluiceEntries() {
        return entriesByName.values().stream()
                .flatMap(List::stream)
                .filter(entry -> PropertyName.hasSluicePrefix(entry.name()))
                .toList();
    }

    static String canonicalizeName(String name) {
        PropertyName parsedName = PropertyName.tryParse(name);
        return parsedName == null ? name : parsedName.toString();
    }

    /** Returns whether {@code name} is {@code sluice.files} or one of its indexed elements. */
    public static boolean isFilesProperty(String name) {
        PropertyName parsedName = PropertyName.tryParse(name);
        return parsedName != null && parsedName.configKey() == ConfigKey.FILES;
    }

    /** Removes every property whose name starts with {@code prefix}. */
    public void removeByPrefix(String prefix) {
        entriesByName.subMap(prefix, prefix + Character.MAX_VALUE).clear();
    }
}
