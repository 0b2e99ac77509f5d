package io.sluice.rule;

import static io.sluice.rule.RuleFixtures.collectErrors;
import static io.sluice.rule.RuleFixtures.parseRule;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleValidationTest {
    private static final String CLUSTER = "sluice.cluster.uri=redis://store & sluice.cluster.name=shop";
    private static final String CLUSTER_WITH_NODES = CLUSTER + " & sluice.cluster.nodes=2";

    private static String[] expandLines(String properties) {
        return properties
                .replace("CLUSTER", CLUSTER)
                .replace("NODES", CLUSTER_WITH_NODES)
                .split(" & ", -1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            burst=5; burst; without rate
            concurrency=1 & algorithm=fixed-window; algorithm; without rate
            concurrency=1 & warm-up=1s; warm-up; without rate
            concurrency=1 & cost=arg:0; cost; without rate
            concurrency=1 & counts=failures; counts; without rate
            concurrency=1 & response.quota-headers=true; response.quota-headers; without rate
            rate=1/s & ban=1s; ban; rate and per
            rate=1/s & max-keys=5; max-keys; without per
            rate=1/s & ignore-case=true; ignore-case; per or a condition
            rate=1/s & max-waiting=5; max-waiting; max-wait or pool
            rate=1/s & failure-status=404; failure-status; counts=failures
            rate=1/s & breaker.window=5s; breaker.window; breaker.error-ratio
            rate=1/s & breaker.slow-after=5s; breaker.slow-after; breaker.slow-ratio
            breaker.slow-ratio=50%; breaker.slow-ratio; breaker.slow-after
            rate=1/s & response.type=text/plain; response.type; response.body
            rate=1/s & on-outage=admit; on-outage; scope=cluster
            concurrency=5 & max-concurrency=9; max-concurrency; concurrency=auto
            pool=2 & max-wait=1s; max-wait; rate, concurrency or a circuit breaker
            max-cpu=50% & per=ip; per; rate, concurrency, a circuit breaker or refuse
            priority=low & response.status=200; response.status; rejects
            yield-to=orders; yield-to; rate or concurrency
            resource=orders & when=role is a; resource; has no limit
            mode=disabled; mode; has no limit
            rate=1/s, 2/1000ms; rate; keep the lower
            rate=1/s & burst=2 & algorithm=leaky-bucket; burst; algorithm=token-bucket
            rate=1/s, 9/d & burst=2; burst; several rates
            rate=1/s & cost=ip; cost; not numeric
            rate=1/s & per=header:A, header:a; per; twice
            rate=1/s & when=role is a & unless=role is a; unless; never apply
            rate=1/s & response.status=204 & response.body=x; response.body; 204
            concurrency=auto & min-concurrency=9 & max-concurrency=8; min-concurrency; above
            rate=1/s & per=ip & pool=2; pool; separate rule
            rate=1/s & per=ip & yield-to=a; yield-to; per
            concurrency=auto & yield-to=a; yield-to; auto
            rate=1/s & yield-to=r; yield-to; own resource
            rate=1/s & yield-to=a & scope=split & NODES; yield-to; scope
            rate=1/s & scope=cluster & on-outage=admit; scope; sluice.cluster.uri
            rate=1/s & scope=cluster & CLUSTER; scope; sluice.rule.r.on-outage
            rate=1/s & scope=split & CLUSTER; scope; sluice.cluster.nodes
            rate=1/s & scope=cluster & on-outage=split & CLUSTER; on-outage; sluice.cluster.nodes
            rate=1/s & scope=cluster & on-outage=admit & mode=shadow & max-wait=1s & CLUSTER; max-wait; shadow
            concurrency=auto & scope=split & NODES; scope; auto
            breaker.error-count=1 & scope=split & NODES; scope; rate or concurrency
            sluice.cluster.uri=redis://store; sluice.cluster.uri; sluice.cluster.name
            sluice.cluster.name=a{b}; sluice.cluster.name; letters
            sluice.aliases=a, b=c; sluice.aliases; is not an alias
            sluice.aliases=a=b, a=c; sluice.aliases; twice
            sluice.caller=caller; sluice.caller; itself
            sluice.console.token=short; sluice.console.token; 16
            sluice.trusted-proxies=proxy.example; sluice.trusted-proxies; or none
            """)
    void parse_ineffectiveOrConflictingProperty_reportsOneError(
            String properties, String property, String expectedMessage) {
        assertThat(collectErrors(expandLines(properties))).singleElement().satisfies(error -> {
            assertThat(error.property())
                    .isEqualTo(property.startsWith("sluice.") ? property : "sluice.rule.r." + property);
            assertThat(error.message()).contains(expectedMessage);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "priority=critical & when=role is admin",
                "rate=1/s & response.quota-headers=true",
                "rate=1/s & per=ip",
                "refuse=0%",
                "refuse=30% & per=principal & response.body=[]",
                "timeout=1s",
                "refuse=100% & response.body=<script>show(`${name}`)</script>",
                "deny=caller is BOT & ignore-case=true",
                "breaker.error-count=1 & max-wait=1s & per=caller",
                "rate=5/h & counts=failures & failure-status=401",
                "rate=1/s & breaker.error-count=1 & scope=split & NODES"
            })
    void parse_compatibleProperties_succeeds(String properties) {
        assertThat(parseRule(expandLines(properties))).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({
        "scope=split, SPLIT",
        "scope=cluster & on-outage=split, CLUSTER_OR_SPLIT",
        "scope=cluster & on-outage=refuse, CLUSTER_OR_REJECT",
        "scope=cluster & on-outage=admit, CLUSTER_OR_ADMIT"
    })
    void parse_scopeAndOnOutage_determineSharedScope(String properties, Rule.SharedScope expectedScope) {
        assertThat(parseRule(expandLines("rate=1/s & NODES & " + properties)).sharedScope())
                .isEqualTo(expectedScope);
    }
}
