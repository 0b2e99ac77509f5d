package io.sluice.internal.parse;

import static java.util.stream.Collectors.toSet;

import io.sluice.internal.parse.PropertiesSyntax.Property;
import io.sluice.rule.ConfigEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads one rule file in the properties format. It reports duplicate, misspelled and malformed properties. */
final class PropertiesFileReader {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^${}:\\\\]{1,512})");

    private final String fileName;
    private final BoundedErrorSink errors;
    private final List<ConfigEntry> entries = new ArrayList<>();
    private final Map<PropertyName, ConfigEntry> entriesByName = new HashMap<>();
    /** The first indexed entry of each list, by its name without the index. */
    private final Map<PropertyName, ConfigEntry> firstIndexedEntries = new HashMap<>();

    private int propertyCount;
    private boolean hasSluiceProperty;

    PropertiesFileReader(String fileName, BoundedErrorSink errors) {
        this.fileName = fileName;
        this.errors = errors;
    }

    /** Returns the valid entries. They include unrelated properties, since an expression may refer to one. */
    List<ConfigEntry> readEntries(String text) throws SyntaxException {
        Set<String> referencedNames = REFERENCE
                .matcher(text)
                .results()
                .limit(RuleSetParser.MAX_ENTRIES)
                .map(reference -> reference.group(1))
                .collect(toSet());
        PropertiesSyntax.readProperties(text, property -> {
            addProperty(property, referencedNames);
            return ++propertyCount <= RuleSetParser.MAX_ENTRIES;
        });
        if (propertyCount > RuleSetParser.MAX_ENTRIES) {
            throw new SyntaxException("contains more than " + RuleSetParser.MAX_ENTRIES + " properties");
        }
        if (propertyCount > 0 && !hasSluiceProperty) {
            throw new SyntaxException("contains no sluice.* property; expected lines such as"
                    + " sluice.rule.orders.rate=100/s, or a file name that ends in .json for Sentinel's JSON");
        }
        return entries;
    }

    private void addProperty(Property property, Set<String> referencedNames) {
        var entry = new ConfigEntry(property.name(), property.value(), fileName + ":" + property.lineNumber());
        String name = PropertyName.removeProfile(property.name());
        boolean isSluiceProperty = PropertyName.hasSluicePrefix(name);
        String problem = isSluiceProperty || referencedNames.contains(name)
                ? property.problem()
                : MisplacedNames.describeMistake(name, property.value());
        hasSluiceProperty |= isSluiceProperty || problem != null;
        if (problem != null) {
            errors.reportError(entry, problem);
        } else if (registerName(entry)) {
            entries.add(entry);
        }
    }

    /**
     * Records the name of {@code entry}. Returns false, and reports a validation error, if the file has already set it.
     * A list with indexes and the same list without one are duplicates.
     */
    private boolean registerName(ConfigEntry entry) {
        PropertyName name = PropertyName.tryParse(entry.name());
        if (name == null) {
            return true;
        }
        PropertyName listName = name.withoutIndex();
        ConfigEntry original = entriesByName.getOrDefault(
                name, name.index() < 0 ? firstIndexedEntries.get(listName) : entriesByName.get(listName));
        if (original != null) {
            errors.reportDuplicate(entry, original);
            return false;
        }
        entriesByName.put(name, entry);
        if (name.index() >= 0) {
            firstIndexedEntries.putIfAbsent(listName, entry);
        }
        return true;
    }
}
