package io.sluice.rule;

import static io.sluice.rule.RuleFixtures.collectErrors;
import static io.sluice.rule.RuleFixtures.parseRule;
import static io.sluice.rule.RuleFixtures.parseRules;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Rules;
import io.sluice.internal.parse.ResourcePatternParser;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueParsingTest {
    @ParameterizedTest
    @CsvSource({
        "100/s, 100, 1000000000",
        "6000/min, 6000, 60000000000",
        "5/10s, 5, 10000000000",
        "0.5/s, 1, 2000000000",
        "0.2/s, 1, 5000000000",
        "2.5/s, 3, 1200000000",
        "0.3/s, 1, 3333333334",
        "0/s, 0, 1000000000",
        "7/PT1H, 7, 3600000000000",
        "' 3 / MIN ', 3, 60000000000"
    })
    void parse_rate_producesIntegerCountPerPeriod(String text, long expectedCount, long expectedPeriodNanos) {
        assertThat(parseRule("rate=" + text).rateConfig().rates())
                .containsExactly(new Rate(expectedCount, expectedPeriodNanos));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            rate; 100 / 1S,1000/D; 100/s, 1000/d
            rate; 00.50/s; 0.5/s
            rate; 1/1.5s; 1/1.5s
            warm-up; 60 S; 60s
            warm-up; pt2m; 2min
            warm-up; PT0.0005S; 0.5ms
            warm-up; 0; 0s
            refuse; 0.125; 12.5%
            refuse; 30 %; 30%
            algorithm; Leaky-Bucket; leaky-bucket
            concurrency; AUTO; auto
            concurrency; 10.0; 10
            max-wait; Forever; forever
            per; IP,Header: X-Key; ip, header:X-Key
            resource; post | put /a/**,'b',; POST|PUT /a/**, b
            resource; GET /a/{ id : [0-9]+ }; GET /a/{id}
            resource; 'a,b', 'x*', O'Brien; 'a,b', 'x*', O'Brien
            when; ROLE IS a | 'b'|'c|d'|'it''s'; role is a|b|'c|d'|'it''s'
            """)
    void keysOf_validValue_returnsCanonicalText(String property, String text, String expectedCanonical) {
        Rules rules =
                property.equals("rate") ? parseRules("rate=" + text) : parseRules("rate=1/s", property + "=" + text);

        assertThat(rules.keysOf("r")).containsEntry(property, expectedCanonical);
        assertThat(Rules.parse(rules.toMap())).isEqualTo(rules).hasSameHashCodeAs(rules);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            rate; 100; 100/s
            rate; -1/s; 100/s
            rate; 5/m; 6000/min
            rate; 5/0s; 100/s
            rate; NaN/s; 100/s
            rate; 9999999999999999999/s; out of range
            rate; 0.000000000001/s; out of range
            rate; ,; has no elements
            rate; ${limit}/s; unresolved
            warm-up; 60; 10s
            warm-up; -PT1S; 10s
            warm-up; 99999d; 3653d
            warm-up; PT2562047788015215H; 3653d
            timeout; 0s; above zero
            max-wait; never; or forever
            concurrency; 1.5; not an integer
            concurrency; 99999999999; or auto
            refuse; 50; 50% or 0.5
            max-cpu; 0%; above 0%
            max-load; 0; above 0
            mode; shadwo; did you mean shadow?
            per; heder:X; did you mean header?
            per; header; header:name
            per; ip principal; is not an attribute
            per; ip:4; ip without a colon
            per; arg:first; arg:0
            per; arg:255; arg:0
            when; role = admin; <attribute> is <value>
            when; header:Accept is a,b; single quotes
            when; role is; is missing a value
            when; role is a||b; is missing a value
            when; role is not admin; unless
            when; role is a or b; | between values
            when; role is a and ip is ::1; comma between conditions
            when; role is "admin"; single quotes
            when; role is 'admin; closing quote
            when; role is 'a'b; after its closing quote
            when; ip is office.example; CIDR block
            when; ip is *.example; CIDR block
            when; ip is 10.0.0.0/33; CIDR block
            when; ip is 10.0.0/8; CIDR block
            when; header:X-Real-IP is 300.0.0.0/8; CIDR block
            resource; a|b; commas between names
            resource; ''; is not a resource name
            resource; /a**; /orders/**
            resource; /a?b=c; no query
            resource; /a/{id; path template
            resource; cafÃ©; ISO-8859-1
            when; role is voilÃ\u00A0; ISO-8859-1
            response.status; 99; 200 to 599
            """)
    void parse_invalidValue_reportsOneErrorWithCorrection(String property, String value, String expectedMessage) {
        var errors = property.equals("rate")
                ? collectErrors("rate=" + value)
                : collectErrors("rate=1/s", property + "=" + value);

        assertThat(errors).singleElement().satisfies(error -> {
            assertThat(error.property()).isEqualTo("sluice.rule.r." + property);
            assertThat(error.message()).contains(expectedMessage);
        });
    }

    @Test
    void parse_mediaTypeWithLineBreak_reportsSingleLineError() {
        assertThat(collectErrors("rate=1/s", "response.body=x", "response.type=text/plain; a=b\r\nSet-Cookie: c"))
                .singleElement()
                .asString()
                .contains("is not a media type")
                .hasLineCount(1);
    }

    @Test
    void parse_failureStatus_acceptsCodesRangesAndClasses() {
        assertThat(parseRule("breaker.error-count=1", "failure-status=401, 408-409, 5XX")
                        .failureStatuses())
                .hasSize(103)
                .contains(401, 408, 409, 500, 599);
    }

    @Test
    void parse_unsetRuleProperties_appliesDefaults() {
        Rule rule = parseRule("rate=5/s", "per=ip", "max-wait=1s", "breaker.error-count=3", "concurrency=auto");

        assertThat(rule.resources()).containsExactly(ResourcePatternParser.createLiteral("r"));
        assertThat(rule.mode()).isEqualTo(Rule.Mode.ENFORCE);
        assertThat(rule.rateConfig().algorithm()).isEqualTo(Rule.Algorithm.SLIDING_WINDOW);
        assertThat(rule.keying().maxKeys()).isZero();
        assertThat(rule.queueing()).isEqualTo(new Rule.Queueing(1_000_000_000, 16));
        assertThat(rule.concurrency()).isEqualTo(new Rule.Concurrency.Auto(1, Integer.MAX_VALUE));
        assertThat(rule.breaker()).isEqualTo(new Rule.Breaker(0, 3, 0, ZERO, ofSeconds(10), 10, 0, ofSeconds(10), 1));
        assertThat(rule.priority()).isNull();
        assertThat(rule.sharedScope()).isNull();
    }

    @Test
    void parse_explicitMinCalls_appliesToErrorCount() {
        assertThat(parseRule("breaker.error-count=3", "breaker.min-calls=7")
                        .breaker()
                        .minCallsForCount())
                .isEqualTo(7);
    }

    @Test
    void parse_burst_selectsTokenBucketThatIsEmptyAtZeroRate() {
        assertThat(parseRule("rate=5/s", "burst=9").rateConfig())
                .returns(Rule.Algorithm.TOKEN_BUCKET, Rule.RateConfig::algorithm)
                .returns(9L, Rule.RateConfig::burst);
        assertThat(parseRule("rate=0/s", "burst=9").rateConfig().burst()).isZero();
    }

    @Test
    void parse_maxWaitForever_isUnboundedUnlessMaxWaitingIsSet() {
        assertThat(parseRule("rate=5/s", "max-wait=forever").queueing())
                .isEqualTo(new Rule.Queueing(Long.MAX_VALUE, Integer.MAX_VALUE));
        assertThat(parseRule("rate=5/s", "max-wait=forever", "max-waiting=3").queueing())
                .isEqualTo(new Rule.Queueing(Long.MAX_VALUE, 3));
        assertThat(parseRule("rate=5/s", "max-wait=0").queueing()).isNull();
    }

    @Test
    void parse_isolationOverloadAndResponse_populatesRule() {
        Rule rule = parseRule(
                "timeout=2s",
                "pool=4",
                "max-waiting=2",
                "max-cpu=70%",
                "max-load=1.5",
                "max-latency=80ms",
                "priority=low",
                "response.status=202",
                "response.type=text/plain",
                "response.body=a, b");

        assertThat(rule.isolation()).isEqualTo(new Rule.Isolation(ofSeconds(2), 4, 2));
        assertThat(rule.overload()).isEqualTo(new Rule.Overload(0.7, 1.5, ofMillis(80)));
        assertThat(rule.priority()).isEqualTo(Rule.Priority.LOW);
        assertThat(rule.response()).isEqualTo(new Rule.Response(202, "text/plain", "a, b", false));
    }

    @Test
    void parse_unsetGlobalProperties_appliesDefaults() {
        assertThat(parseRules().getGlobalConfig())
                .isEqualTo(new GlobalConfig(
                        true,
                        List.of(),
                        List.of(),
                        ofSeconds(2),
                        Duration.ofMinutes(5),
                        null,
                        null,
                        null,
                        new GlobalConfig.Console(null, null, null)));
        assertThat(parseRules("sluice.cluster.uri=redis://a,b#c", "sluice.cluster.name=shop")
                        .getGlobalConfig()
                        .cluster())
                .isEqualTo(new GlobalConfig.Cluster("redis://a,b#c", "shop", ofMillis(250), 0, 1));
    }
}
