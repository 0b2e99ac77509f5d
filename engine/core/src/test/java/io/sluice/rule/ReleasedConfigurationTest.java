package io.sluice.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Rules;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The configuration names of release 0.2.0, which applications depend on. They are literals, not read from the property
 * table, so that removing or renaming one fails this test and adding one does not. Never edit or remove a row.
 */
class ReleasedConfigurationTest {
    private static final String RULE_PREFIX = "sluice.rule.r.";
    private static final String CLUSTER =
            "sluice.cluster.uri=redis://localhost:6379 & sluice.cluster.name=shop & sluice.cluster.nodes=2";

    /** Each row is a property with a value in canonical form, then the other properties that it requires. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            resource=POST /orders; rate=1/s
            rate=100/s;
            algorithm=sliding-window; rate=1/s
            algorithm=token-bucket; rate=1/s
            algorithm=leaky-bucket; rate=1/s
            algorithm=fixed-window; rate=1/s
            burst=200; rate=1/s
            warm-up=60s; rate=1/s
            concurrency=50;
            concurrency=auto;
            min-concurrency=4; concurrency=auto
            max-concurrency=200; concurrency=auto
            max-wait=100ms; rate=1/s
            max-wait=forever; rate=1/s
            max-waiting=100; rate=1/s & max-wait=1s
            breaker.error-ratio=50%;
            breaker.error-count=5;
            breaker.slow-ratio=80%; breaker.slow-after=1s
            breaker.slow-after=500ms; breaker.slow-ratio=80%
            breaker.window=30s; breaker.error-count=5
            breaker.min-calls=20; breaker.error-count=5
            breaker.open-for=30s; breaker.error-count=5
            breaker.probes=3; breaker.error-count=5
            timeout=2s;
            pool=8;
            per=principal; rate=1/s
            ignore-case=true; rate=1/s & per=principal
            ignore-case=false; rate=1/s & per=principal
            max-keys=5000; rate=1/s & per=principal
            ban=10min; rate=1/s & per=principal
            cost=arg:0.size; rate=1/s
            counts=all; rate=1/s
            counts=failures; rate=1/s
            failure-status=429, 500-504, 4xx; breaker.error-count=5
            when=header:Plan is free; rate=1/s
            unless=role is admin; rate=1/s
            allow=ip is 10.0.0.0/8;
            deny=header:User-Agent is *bot*;
            yield-to=checkout; rate=1/s
            refuse=100%;
            max-cpu=80%;
            max-load=4;
            max-latency=200ms;
            priority=critical;
            priority=high;
            priority=normal;
            priority=low;
            response.status=200; rate=1/s
            response.type=application/json; rate=1/s & response.body=[]
            response.body=[]; rate=1/s
            response.quota-headers=true; rate=1/s
            response.quota-headers=false; rate=1/s
            scope=node; rate=1/s
            scope=cluster; rate=1/s & on-outage=admit & CLUSTER
            scope=split; rate=1/s & CLUSTER
            on-outage=split; rate=1/s & scope=cluster & CLUSTER
            on-outage=refuse; rate=1/s & scope=cluster & CLUSTER
            on-outage=admit; rate=1/s & scope=cluster & CLUSTER
            mode=enforce; rate=1/s
            mode=shadow; rate=1/s
            mode=disabled; rate=1/s
            """)
    void ruleProperty_released_parses(String assignment, @Nullable String prerequisites) {
        assertParses(assignment, prerequisites);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            sluice.enabled=true;
            sluice.enabled=false;
            sluice.resources=room-*;
            sluice.aliases=stock=Stock.reserve;
            sluice.files=rules/flow.json;
            sluice.refresh=10s;
            sluice.request-lease=1h;
            sluice.caller=header:X-Service;
            sluice.trusted-proxies=10.0.0.0/8;
            sluice.trusted-proxies=none;
            sluice.cluster.uri=redis://localhost:6380; CLUSTER
            sluice.cluster.name=warehouse; CLUSTER
            sluice.cluster.timeout=100ms; CLUSTER
            sluice.cluster.nodes=4; CLUSTER
            sluice.cluster.weight=2; CLUSTER
            sluice.console.token=0123456789abcdef;
            sluice.console.role=operator;
            sluice.console.store=edits.properties;
            """)
    void globalProperty_released_parses(String assignment, @Nullable String prerequisites) {
        assertParses(assignment, prerequisites);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "resource",
                "ip",
                "principal",
                "role",
                "caller",
                "via",
                "header:X-Tenant",
                "query:page",
                "path:id",
                "cookie:session",
                "arg:0",
                "arg:0.tenantId",
                "bean:customer"
            })
    void attribute_released_parsesInPerAndInConditions(String attribute) {
        assertParses("per=" + attribute, "rate=1/s");
        assertParses("when=" + attribute + " is *", "rate=1/s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ms", "s", "min", "h", "d"})
    void timeUnit_released_parsesInRatesAndDurations(String unit) {
        assertParses("rate=5/" + unit, null);
        assertParses("timeout=5" + unit, null);
    }

    /** Asserts that the properties are valid together, and that the canonical form contains {@code assignment}. */
    private static void assertParses(String assignment, @Nullable String prerequisites) {
        var properties = new HashMap<String, String>();
        if (prerequisites != null) {
            for (String prerequisite : prerequisites.replace("CLUSTER", CLUSTER).split(" & ", -1)) {
                properties.putAll(toProperty(prerequisite));
            }
        }
        Map<String, String> expected = toProperty(assignment);
        properties.putAll(expected);

        assertThat(Rules.parse(properties).toMap()).containsAllEntriesOf(expected);
    }

    private static Map<String, String> toProperty(String assignment) {
        String[] nameAndValue = assignment.split("=", 2);
        String name = nameAndValue[0];
        return Map.of(name.startsWith("sluice.") ? name : RULE_PREFIX + name, nameAndValue[1]);
    }
}
