package io.sluice.sentinel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.internal.parse.RuleFiles;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;

/** Parses text as a rule file of an application, which by default has a cluster store. */
final class RuleFileFixtures {
    private static final String CLUSTER_PROPERTIES = """
            sluice.cluster.uri=redis://store
            sluice.cluster.name=shop
            sluice.cluster.nodes=2
            """;

    private RuleFileFixtures() {}

    static Rules readJson(String json) {
        return readFile(json, "rules.json", CLUSTER_PROPERTIES);
    }

    static Rules readJsonWithoutCluster(String json) {
        return readFile(json, "rules.json", "");
    }

    static Rules readProperties(String text) {
        return readFile(text, "rules.properties", CLUSTER_PROPERTIES);
    }

    private static Rules readFile(String text, String fileName, String globalProperties) {
        var errors = new ArrayList<ValidationError>();
        var entries =
                new ArrayList<>(RuleFiles.read(globalProperties.getBytes(UTF_8), "store.properties", errors::add));
        entries.addAll(RuleFiles.read(text.getBytes(UTF_8), fileName, errors::add));
        Rules rules = Rules.parse(entries, errors::add);
        if (!errors.isEmpty()) {
            throw new InvalidRulesException(errors);
        }
        return rules;
    }
}
