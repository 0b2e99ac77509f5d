package io.sluice.runtime.validation;

import static java.util.stream.Collectors.joining;

import io.sluice.Rules;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import io.sluice.runtime.config.LogText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Formats the table that is logged at startup: each rule's id, matched resources and properties. */
final class RuleTableFormatter {
    private static final int MAX_ROWS = 50;
    private static final int MAX_RESOURCES_PER_ROW = 3;
    private static final int MAX_VALUE_LENGTH = 40;

    private record Row(String ruleId, String resources, String properties) {}

    private RuleTableFormatter() {}

    static String formatTable(Rules rules, ResourceIndex index) {
        if (!rules.getGlobalConfig().enabled()) {
            return "Sluice is disabled: sluice.enabled=false";
        }
        int ruleCount = rules.getAll().size();
        if (ruleCount == 0) {
            return "Sluice has no rules, and only records statistics";
        }
        List<Row> rows = new ArrayList<>(List.of(new Row("rule", "resources", "properties")));
        rules.getAll().stream()
                .limit(MAX_ROWS)
                .map(rule -> new Row(rule.id(), formatResources(rule, rules, index), formatProperties(rule, rules)))
                .forEach(rows::add);
        String rowFormat = "%n  %-" + computeColumnWidth(rows, Row::ruleId) + "s  %-"
                + computeColumnWidth(rows, Row::resources) + "s  %s";
        return "Sluice has " + (ruleCount == 1 ? "1 rule:" : ruleCount + " rules:")
                + rows.stream()
                        .map(row -> rowFormat.formatted(row.ruleId(), row.resources(), row.properties()))
                        .collect(joining())
                + (ruleCount > MAX_ROWS ? "%n  and %d more".formatted(ruleCount - MAX_ROWS) : "");
    }

    private static String formatResources(Rule rule, Rules rules, ResourceIndex index) {
        List<String> names = new ArrayList<>();
        for (ResourcePattern pattern : rule.resources()) {
            List<String> matchedNames = index.findMatch(pattern, rules).getResourceNames();
            names.addAll(matchedNames.isEmpty() ? List.of(pattern.toString()) : matchedNames);
        }
        String text = LogText.replaceControlCharacters(
                names.stream().limit(MAX_RESOURCES_PER_ROW).collect(joining(", ")));
        int omittedCount = names.size() - MAX_RESOURCES_PER_ROW;
        return omittedCount > 0 ? text + " and " + omittedCount + " more" : text;
    }

    private static String formatProperties(Rule rule, Rules rules) {
        return rules.keysOf(rule.id()).entrySet().stream()
                .filter(property -> !property.getKey().equals("resource"))
                .map(property ->
                        property.getKey() + "=" + LogText.replaceControlCharacters(truncateValue(property.getValue())))
                .collect(joining("  "));
    }

    private static String truncateValue(String value) {
        return value.length() > MAX_VALUE_LENGTH ? value.substring(0, MAX_VALUE_LENGTH) + "..." : value;
    }

    private static int computeColumnWidth(List<Row> rows, Function<Row, String> column) {
        return rows.stream().map(column).mapToInt(String::length).max().orElseThrow();
    }
}
