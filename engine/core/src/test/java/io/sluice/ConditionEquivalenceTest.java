package io.sluice;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.RecordingCall;
import io.sluice.rule.Condition;
import io.sluice.rule.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.jspecify.annotations.Nullable;

/** Compares a guard with a linear evaluation of its rules: the results, and the attributes that are read for them. */
class ConditionEquivalenceTest {
    private static final int CALL_COUNT = 40;
    private static final List<String> ATTRIBUTES = List.of("header:A", "via", "caller", "ip", "bean:b", "resource");
    private static final List<String> CALL_ATTRIBUTES =
            List.of("header:A", "via", "caller", "ip", "bean:b", "query:fallback", "query:blocked", "query:exempt");
    private static final List<String> TEXT_CONDITIONS =
            List.of("a", "A", "b", "ab", "r", "''", "\u00C9", "'*'", "*", "a*", "*B", "*a*b*", "10.0.0.0/8");
    private static final List<String> TEXT_VALUES =
            List.of("a", "A", "b", "ab", "aB", "", "\u00E9", "\u00C9", "*", "other", "10.0.0.1");
    private static final List<String> ADDRESS_CONDITIONS = List.of(
            "10.0.0.1",
            "10.0.0.0/8",
            "10.0.0.0/31",
            "0.0.0.0/0",
            "10.1.*",
            "::/0",
            "2001:db8::/32",
            "2001:db8::1",
            "64:ff9b::/96",
            "64:ff9b::10.1.0.0/112");
    private static final List<String> ADDRESS_VALUES = List.of(
            "10.0.0.1",
            "10.1.0.2",
            "192.0.2.1",
            "::ffff:10.0.0.0",
            "64:ff9b::10.1.0.2",
            "[2001:DB8::1]",
            "2001:db8::2",
            "::1",
            "unknown");

    @Property(seed = "1", tries = 150, shrinking = ShrinkingMode.OFF)
    void guard_randomConditions_agreesWithLinearEvaluation(@ForAll long seed) {
        var random = new Random(seed);
        try (EngineFixture fixture = new EngineFixture(generateRules(random))) {
            Map<String, Long> usageByRule = new HashMap<>();
            for (int i = 0; i < CALL_COUNT; i++) {
                RecordingCall call = generateCall(random);
                assertMatchingRules(fixture.guard, call);
                assertDecision(fixture.guard, call, usageByRule);
                assertQuotas(fixture.guard, call, usageByRule);
            }
        }
    }

    private static void assertMatchingRules(Guard guard, RecordingCall call) {
        List<Rule> expectedRules = findMatches(guard.getRules(), call);
        Set<String> expectedReads = drainReads(call);

        assertThat(guard.getMatchingRules(call)).isEqualTo(expectedRules);
        assertThat(drainReads(call)).isEqualTo(expectedReads);
    }

    private static void assertDecision(Guard guard, RecordingCall call, Map<String, Long> usageByRule) {
        String expectedDenial = findDenial(guard.getRules(), call);
        if (expectedDenial == null) {
            findMatches(guard.getRules(), call).forEach(rule -> usageByRule.merge(rule.id(), 1L, Long::sum));
        }
        Set<String> expectedReads = drainReads(call);

        Decision decision = guard.tryEnter(call);

        assertThat(decision instanceof Rejection rejection ? rejection.rule() : null)
                .isEqualTo(expectedDenial);
        assertThat(drainReads(call)).isEqualTo(expectedReads);
    }

    private static void assertQuotas(Guard guard, RecordingCall call, Map<String, Long> usageByRule) {
        List<Rule> quotaRules = guard.getRules().stream()
                .filter(rule -> rule.response().quotaHeaders())
                .toList();
        List<String> expectedQuotas = findMatches(quotaRules, call).stream()
                .map(rule -> rule.id() + "=" + (CALL_COUNT - usageByRule.getOrDefault(rule.id(), 0L)))
                .toList();
        Set<String> expectedReads = drainReads(call);

        assertThat(guard.getQuotas(call).stream().map(quota -> quota.rule() + "=" + quota.remaining()))
                .isEqualTo(expectedQuotas);
        assertThat(drainReads(call)).isEqualTo(expectedReads);
    }

    private static @Nullable String findDenial(List<Rule> rules, Call call) {
        for (Rule rule : rules) {
            List<Condition> deny = rule.conditions().deny();
            if (!deny.isEmpty() && matchesRule(rule, call) && matchesCondition(deny.getFirst(), call)) {
                return rule.id();
            }
        }
        return null;
    }

    private static List<Rule> findMatches(List<Rule> rules, Call call) {
        return rules.stream().filter(rule -> matchesRule(rule, call)).toList();
    }

    private static boolean matchesRule(Rule rule, Call call) {
        return rule.conditions().when().stream().allMatch(condition -> matchesCondition(condition, call))
                && rule.conditions().unless().stream().noneMatch(condition -> matchesCondition(condition, call));
    }

    private static boolean matchesCondition(Condition condition, Call call) {
        String name = condition.getAttribute().name();
        List<String> values = name.equals("resource") ? List.of("r") : call.values(name);
        if (values.isEmpty() && name.equals("caller")) {
            values = call.values("query:fallback");
        }
        return values.stream().anyMatch(condition::matches);
    }

    private static Set<String> drainReads(RecordingCall call) {
        return Set.copyOf(call.drainReads());
    }

    private static String[] generateRules(Random random) {
        List<String> properties = new ArrayList<>(List.of("sluice.caller=query:fallback"));
        int ruleCount = 1 + random.nextInt(100);
        int attributeOffset = random.nextInt(ATTRIBUTES.size());
        for (int i = 0; i < ruleCount; i++) {
            List<String> rule = new ArrayList<>(List.of("resource=r", "rate=" + CALL_COUNT + "/h"));
            int conditionCount = random.nextInt(12) == 0 ? 0 : 1 + random.nextInt(3);
            for (int depth = 0; depth < conditionCount; depth++) {
                // Most rules test the same attributes in the same order, so that they are indexed at every depth.
                int attributeIndex = attributeOffset + (random.nextInt(5) == 0 ? random.nextInt(6) : depth);
                rule.add("when[" + depth + "]=" + generateCondition(random, attributeIndex));
            }
            if (random.nextInt(6) == 0) {
                rule.add("unless=query:exempt is a|b");
            }
            if (conditionCount > 0 && random.nextInt(4) == 0) {
                rule.add("ignore-case=true");
            }
            if (random.nextInt(3) == 0) {
                rule.add("deny=query:blocked is a");
            }
            rule.add("response.quota-headers=" + (random.nextInt(4) > 0));
            String prefix = "r" + (100 + i) + ".";
            rule.forEach(property -> properties.add(prefix + property));
        }
        return properties.toArray(String[]::new);
    }

    private static String generateCondition(Random random, int attributeIndex) {
        String attribute = ATTRIBUTES.get(attributeIndex % ATTRIBUTES.size());
        List<String> candidates = attribute.equals("ip") ? ADDRESS_CONDITIONS : TEXT_CONDITIONS;
        return sampleValues(random, candidates, 1 + random.nextInt(3)).collect(joining("|", attribute + " is ", ""));
    }

    private static RecordingCall generateCall(Random random) {
        Map<String, List<String>> attributes = new HashMap<>();
        for (String attribute : CALL_ATTRIBUTES) {
            List<String> candidates = attribute.equals("ip") ? ADDRESS_VALUES : TEXT_VALUES;
            attributes.put(
                    attribute,
                    sampleValues(random, candidates, random.nextInt(4)).toList());
        }
        return new RecordingCall(attributes);
    }

    private static Stream<String> sampleValues(Random random, List<String> candidates, int count) {
        return random.ints(count, 0, candidates.size()).mapToObj(candidates::get);
    }
}
