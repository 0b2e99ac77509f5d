package io.sluice.benchmarks;

import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.benchmarks.peers.SluiceCalls;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Measures parsing, loading and the first call after a load, for many rules with one resource each. */
public final class Reloads {
    private Reloads() {}

    public static void main(String[] arguments) throws Exception {
        MarkdownTable.printHeader(
                List.of("rules", "parse, ms", "load, every rule changed", "first call to every guard"));
        for (int ruleCount : List.of(10_000, 1000)) {
            Map<String, String> properties = createRuleProperties(ruleCount, 100);
            List<Rules> versions = List.of(Rules.parse(properties), Rules.parse(createRuleProperties(ruleCount, 200)));
            try (Sluice sluice = Sluice.builder().build()) {
                Runnable loadOtherVersion =
                        () -> sluice.load(versions.get(sluice.rules().equals(versions.get(0)) ? 1 : 0));
                double parseNanos =
                        RoundTimer.measureMedianNanos(() -> RoundTimer.measureNanos(() -> Rules.parse(properties)));
                double loadNanos = RoundTimer.measureMedianNanos(() -> RoundTimer.measureNanos(loadOtherVersion));
                double firstCallNanos = RoundTimer.measureMedianNanos(() -> {
                    loadOtherVersion.run();
                    return RoundTimer.measureNanos(() -> callEveryGuard(sluice, ruleCount));
                });
                MarkdownTable.printRow(List.of(
                        ruleCount,
                        RoundTimer.formatMillis(parseNanos),
                        RoundTimer.formatMillis(loadNanos),
                        RoundTimer.formatMillis(firstCallNanos)));
            }
        }
    }

    private static void callEveryGuard(Sluice sluice, int ruleCount) {
        for (int i = 0; i < ruleCount; i++) {
            SluiceCalls.completeIfAdmitted(
                    sluice.guard("GET /items" + i + "/{id}").tryEnter());
        }
    }

    private static Map<String, String> createRuleProperties(int ruleCount, int rate) {
        Map<String, String> properties = new HashMap<>();
        for (int i = 0; i < ruleCount; i++) {
            properties.put("sluice.rule.r" + i + ".resource", "GET /items" + i + "/{id}");
            properties.put("sluice.rule.r" + i + ".rate", rate + "/s");
            properties.put("sluice.rule.r" + i + ".concurrency", "8");
        }
        return properties;
    }
}
