package io.sluice.console.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Monitor.RejectionEvent;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageFormatterTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=2/min                       | rejected a call: 2 of 2 calls used in 1 min. Retry after 1 min.
            rate=4/s;burst=2                 | rejected a call: 2 of 2 calls of the burst used. Retry after 250 ms.
            rate=2/s;mode=shadow             | would have rejected a call: 2 of 2 calls used in 1 s. Retry after 1 s.
            concurrency=0                    | rejected a call: 0 of 0 calls in flight. Retry when a call completes.
            rate=1/s;per=caller;ban=10min    | rejected a call with the key shop: the key is banned for 10 min for exceeding the rate. Retry after 10 min.
            breaker.error-count=2            | rejected a call: its circuit breaker opened with 2 failed in 10 s (limit 2). A probe call may be admitted after 10 s.
            deny=caller is shop              | rejected a call: its allow or deny conditions exclude the caller. Such calls are rejected until the rule changes.
            refuse=100%                      | rejected a call: its refuse property is set. Such calls are rejected until the rule changes.
            """)
    void formatRejection_eachKindOfLimit_statesRuleUsageAndRetryTime(String properties, String expectedMessage) {
        Map<String, String> config = new HashMap<>();
        for (String pair : properties.split(";", -1)) {
            config.put("sluice.rule.r." + pair.split("=", 2)[0], pair.split("=", 2)[1]);
        }
        try (Sluice sluice =
                Sluice.builder().rules(Rules.parse(config)).ticker(() -> 0).build()) {
            for (int i = 0; i < 3; i++) {
                if (sluice.guard("r").tryEnter(Call.of("caller", "shop")) instanceof Permit permit) {
                    permit.failure(new IllegalStateException());
                }
            }
            RejectionEvent event = sluice.monitor().getRecentRejections().getFirst();

            assertThat(MessageFormatter.formatRejection(event, sluice.rules().findRule("r"), event.key()))
                    .isEqualTo("Rule “r” " + expectedMessage);
        }
    }
}
