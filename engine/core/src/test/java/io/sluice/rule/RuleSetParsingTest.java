package io.sluice.rule;

import static io.sluice.rule.RuleFixtures.collectErrors;
import static io.sluice.rule.RuleFixtures.parseRules;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleSetParsingTest {
    private final List<ValidationError> errors = new ArrayList<>();

    private Rules parseEntries(ConfigEntry... entries) {
        return Rules.parse(List.of(entries), errors::add);
    }

    @Test
    void parse_severalErrors_reportsAllWithOrigins() {
        Rules partialRules = parseEntries(
                new ConfigEntry("sluice.rule.a.rte", "1/s", "app.properties"),
                new ConfigEntry("sluice.rule.b.rate", "fast", "environment"),
                new ConfigEntry("sluice.rule.c.rate", "1/s", "database"));

        assertThat(new InvalidRulesException(errors))
                .hasMessageContainingAll(
                        "2 validation errors",
                        "sluice.rule.a.rte (app.properties): is not a known property; did you mean sluice.rule.a.rate?",
                        "sluice.rule.b.rate (environment): \"fast\" is not a rate");
        assertThat(partialRules.getOrigin("sluice.rule.c.rate")).isEqualTo("database");
    }

    @ParameterizedTest
    @CsvSource({
        "sluice.rule.r.warmUp, sluice.rule.r.warm-up?",
        "sluice.rule.r.max.wait, sluice.rule.r.max-wait?",
        "sluice.rule.r.error-ratio, sluice.rule.r.breaker.error-ratio?",
        "sluice.rule.r.breaker.timeout, breaker",
        "sluice.rule.r.rate-limit, sluice.rule.r.rate?",
        "sluice.rule.r.qps, 'properties are resource, rate'",
        "sluice.rules.r.rate, sluice.rule.r.rate?",
        "sluice.rule.rate, sluice.rule.<id>.<property>",
        "sluice.rule.Orders.place.rate, id cannot contain a dot",
        "sluice.rule.a b.rate, is not a rule id",
        "sluice.rule..rate, is not a rule id",
        "sluice.rule.r.burst[0], is not a list",
        "sluice.trusted-proxy, sluice.trusted-proxies?",
        "sluice.cluster.url, sluice.cluster.uri?"
    })
    void parse_unknownProperty_suggestsCorrection(String propertyName, String expectedMessage) {
        assertThat(collectErrors(propertyName + "=1")).singleElement().satisfies(error -> {
            assertThat(error.property()).isEqualTo(propertyName);
            assertThat(error.message()).contains(expectedMessage);
        });
    }

    @Test
    void parse_misspelledLimit_reportsOneError() {
        assertThat(collectErrors("resource=orders", "rte=1/s")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Big-Orders", "big_orders", "bigorders"})
    void parse_idsDifferingInCaseOrPunctuation_reportsError(String id) {
        assertThat(collectErrors("sluice.rule.big-orders.rate=1/s", "sluice.rule." + id + ".rate=1/s"))
                .singleElement()
                .asString()
                .contains(id, "big-orders", "case or punctuation");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uFEFFsluice.rule.r.rate", "ï»¿sluice.rule.r.rate", " Sluice.Rule.r.RATE\u00A0"})
    void parse_nameWithBomWhitespaceOrUpperCase_isRecognized(String propertyName) {
        assertThat(Rules.parse(Map.of(propertyName, "1/s\r", "server.port", "${port}")))
                .isEqualTo(parseRules("rate=1/s"));
    }

    @Test
    void parse_duplicatePropertyInOneOrigin_reportsError() {
        assertThat(collectErrors("rate=1/s", "RATE=2/s"))
                .singleElement()
                .asString()
                .contains("already set");
        assertThat(collectErrors("rate=1/s", "rate[0]=2/s"))
                .singleElement()
                .asString()
                .contains("already set");
    }

    @Test
    void parse_laterOrigin_replacesValueOrWholeList() {
        Rules rules = parseEntries(
                new ConfigEntry("sluice.rule.r.rate[0]", "1/s", "file"),
                new ConfigEntry("sluice.rule.r.rate[1]", "9/d", "file"),
                new ConfigEntry("sluice.rule.r.burst", "4", "file"),
                new ConfigEntry("sluice.rule.r.rate", "2/s", "environment"),
                new ConfigEntry("sluice.rule.r.burst", "", "environment"));

        assertThat(errors).isEmpty();
        assertThat(rules).isEqualTo(parseRules("rate=2/s"));
    }

    @Test
    void parse_indexedList_isSortedByIndex() {
        assertThat(parseRules("deny[10]=role is c", "deny[2]=role is b", "deny[0]=role is a", "deny[1]="))
                .isEqualTo(parseRules("deny=role is a, role is b, role is c"));
    }

    @Test
    void parse_allValuesEmpty_omitsRule() {
        assertThat(parseRules("rate=", "burst= ").getAll()).isEmpty();
    }

    @Test
    void equals_differentText_comparesParsedValues() {
        assertThat(parseRules("rate=5/60s", "mode=enforce")).isEqualTo(parseRules("rate=5/min"));
        assertThat(parseRules("rate=5/min")).isNotEqualTo(parseRules("rate=6/min"));
        assertThat(parseRules("deny=role is a")).isNotEqualTo(parseRules("deny=role is a", "ignore-case=true"));
        assertThat(parseRules("sluice.trusted-proxies=none")).isNotEqualTo(parseRules("sluice.trusted-proxies=::1"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sluice.console.token=hunter2",
                "sluice.console.token=hunter2-hunter2-${x}",
                "sluice.console.token=hunter2-hunter2-Ã©",
                "sluice.console.tokn=hunter2",
                "sluice.console.token[0]=hunter2",
                "sluice.cluster.uri=hunter2@store",
                "sluice.cluster.uri=redis://:hunter2@store"
            })
    void parse_invalidSecret_omitsValueFromMessage(String line) {
        assertThatThrownBy(() -> parseRules(line))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void toString_secretProperties_omitsValues() {
        Rules rules = parseRules(
                "sluice.console.token=hunter2-hunter2-hunter2",
                "sluice.cluster.uri=redis://:hunter2@store",
                "sluice.cluster.name=shop");

        assertThat(rules + " " + rules.getGlobalConfig())
                .contains("sluice.cluster.name=shop")
                .doesNotContain("hunter2");
        assertThat(Rules.parse(rules.toMap())).isEqualTo(rules);
    }

    @Test
    void entryToString_anyProperty_masksValue() {
        assertThat(new ConfigEntry("sluice.console.tokn", "hunter2", "file")).hasToString("sluice.console.tokn=***");
    }

    @Test
    void parse_overrides_replacesPropertiesAndReusesOtherRules() {
        Rules base = parseRules("rate=1/s", "burst=4", "sluice.rule.other.rate=3/s");

        Rules overridden = Rules.parse(base, Map.of("r", Map.of("rate", "2/s", "burst", "")));

        assertThat(overridden).isEqualTo(parseRules("rate=2/s", "sluice.rule.other.rate=3/s"));
        assertThat(overridden.findRule("other")).isSameAs(base.findRule("other"));
        assertThat(overridden.getOrigin("sluice.rule.r.rate")).isEqualTo("override");
        assertThatThrownBy(() -> Rules.parse(base, Map.of("r", Map.of("rate", ""))))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageContaining("sluice.rule.r.burst");
    }

    @Test
    void parse_ruleCount_isLimitedToTwentyThousand() {
        assertThat(parseRules(generateLines(20_000, "sluice.rule.r%d.rate=1/s")).getAll())
                .hasSize(20_000);
        assertThat(collectErrors(generateLines(20_001, "sluice.rule.r%d.rate=1/s")))
                .singleElement()
                .asString()
                .contains("20000 rules");
    }

    @Test
    void parse_tooManyListDelimiters_reportsOneError() {
        assertThat(collectErrors(generateLines(3, "sluice.rule.r%d.deny=role is " + "a|".repeat(100_000) + "a")))
                .singleElement()
                .asString()
                .contains("250000");
    }

    @Test
    void parse_moreThanThousandErrors_stops() {
        assertThat(collectErrors(generateLines(5000, "sluice.rule.r%d.rte=1/s")))
                .hasSize(1001)
                .last()
                .asString()
                .contains("stopped");
    }

    @Test
    void parse_hugeValue_reportsShortMessage() {
        assertThat(collectErrors("deny=role is " + "x".repeat(1 << 20)))
                .singleElement()
                .asString()
                .contains("longer than")
                .hasSizeLessThan(300);
        assertThat(collectErrors("rate=" + "9".repeat(100_000)))
                .singleElement()
                .asString()
                .hasSizeLessThan(400);
    }

    @Test
    void equals_cidrBlocks_comparesAddressRanges() {
        Rules proxies = parseRules("sluice.trusted-proxies=10.0.0.0/8, 10.1.0.0/16, ::1");

        assertThat(proxies)
                .isEqualTo(parseRules("sluice.trusted-proxies=::1, 10.0.0.0/8"))
                .hasSameHashCodeAs(parseRules("sluice.trusted-proxies=::1, 10.0.0.0/8"))
                .isNotEqualTo(parseRules("sluice.trusted-proxies=::2, 10.0.0.0/8"))
                .isNotEqualTo(parseRules("sluice.trusted-proxies=::1, 10.0.0.0/9"));
    }

    @Test
    void parse_propertyCount_isLimitedToHundredThousand() {
        assertThat(collectErrors(generateLines(100_000, "sluice.rule.r.deny[%d]=")))
                .isEmpty();
        assertThat(collectErrors(generateLines(100_001, "sluice.rule.r.deny[%d]=")))
                .singleElement()
                .asString()
                .contains("100000 properties");
    }

    private static String[] generateLines(int count, String lineFormat) {
        return IntStream.range(0, count).mapToObj(lineFormat::formatted).toArray(String[]::new);
    }
}
