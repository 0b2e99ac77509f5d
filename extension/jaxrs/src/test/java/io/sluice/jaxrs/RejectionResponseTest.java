package io.sluice.jaxrs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.model.TestRules;
import io.sluice.rule.Rule;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectionResponseTest {
    @ParameterizedTest
    @CsvSource({
        "OVERLOAD, rate=5/s scope=cluster on-outage=refuse, 503",
        "OVERLOAD, rate=5/s scope=cluster on-outage=split, 503",
        "OVERLOAD, concurrency=5 scope=cluster on-outage=admit, 503",
        "OVERLOAD, rate=5/s max-cpu=70%, 503",
        "OVERLOAD, rate=5/s max-load=4, 503",
        "OVERLOAD, rate=5/s max-latency=1s, 429",
        "OVERLOAD, concurrency=auto, 429",
        "RATE, rate=5/s scope=cluster on-outage=refuse, 429",
        "CONCURRENCY, concurrency=5 scope=cluster on-outage=refuse, 429"
    })
    void status_ruleWithPer_is429OnlyIfTheKeyCausedTheRejection(Reason reason, String properties, int expectedStatus) {
        Stream<String> clusterProperties =
                Stream.of("sluice.cluster.uri=redis://127.0.0.1", "sluice.cluster.name=shop", "sluice.cluster.nodes=2");
        Stream<String> ruleProperties =
                Stream.of((properties + " per=principal").split(" ")).map(property -> "r." + property);
        Rule rule = TestRules.parseRules(
                        Stream.concat(clusterProperties, ruleProperties).toArray(String[]::new))
                .findRule("r");

        RejectionResponse response =
                RejectionResponse.of(Rejection.of(reason, "r", Duration.ofSeconds(1)), rule, false);

        assertThat(response.status()).isEqualTo(expectedStatus);
    }
}
