package io.sluice.internal.limit.adaptive;

import static io.sluice.rule.Rule.Priority.CRITICAL;
import static io.sluice.rule.Rule.Priority.LOW;
import static io.sluice.rule.Rule.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.model.ManualTicker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of docs/overload.md. */
class OverloadManualTest {
    private final ManualTicker ticker = new ManualTicker();

    @TempDir
    Path tempDirectory;

    private Sluice createEngineFromExamples(int... blockIndexes) throws IOException {
        List<String> blocks = Pattern.compile("```properties\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../../docs/overload.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(blocks).hasSize(4);
        StringBuilder text = new StringBuilder();
        for (int blockIndex : blockIndexes) {
            text.append(blocks.get(blockIndex));
        }
        Rules rules = Rules.read(Files.writeString(tempDirectory.resolve("rules.properties"), text));
        return Sluice.builder().ticker(ticker).rules(rules).build();
    }

    @Test
    void priorityExample_overload_shedsCrawlersFirstAndCheckoutsLast() throws IOException {
        try (Sluice sluice = createEngineFromExamples(0, 1)) {
            SimulatedBackend backend = new SimulatedBackend(ticker, 40, 0.1, priority -> {
                Decision decision = sluice.guard(priority == CRITICAL ? "POST /sale/checkout" : "GET /sale/browse")
                        .tryEnter(Call.of("header:User-Agent", priority == LOW ? "a bot" : "a browser"));
                return decision instanceof Permit permit ? _ -> permit.success() : null;
            });
            backend.priorities = List.of(LOW, LOW, NORMAL, NORMAL, CRITICAL);
            backend.runLoad(30, 1000);
            SimulatedBackend.Result result = backend.runLoad(30, 1000);
            assertThat(result.getRejectedRatio(CRITICAL)).isZero();
            assertThat(result.getRejectedRatio(NORMAL)).isBetween(0.4, 0.7);
            assertThat(result.getRejectedRatio(LOW)).isGreaterThan(0.85);
        }
    }

    @Test
    void systemExample_loaded_reportsAllThreeThresholds() throws IOException {
        try (Sluice sluice = createEngineFromExamples(2)) {
            assertThat(sluice.guard("GET /anything").tryEnter()).isInstanceOf(Permit.class);
            assertThat(sluice.monitor().getAllRuleStats().getFirst().usage())
                    .extracting(usage -> usage.property() + "=" + usage.limit())
                    .containsExactlyInAnyOrder("max-cpu=0.7", "max-load=8.0", "max-latency=0.5");
        }
    }

    @Test
    void shadowExample_rateExceeded_reportsWithoutRejecting() throws IOException {
        try (Sluice sluice = createEngineFromExamples(3)) {
            SimulatedBackend backend =
                    new SimulatedBackend(ticker, 40, 0.1, Limiters.adaptGuard(sluice.guard("GET /search")));
            assertThat(backend.runLoad(5, 200).getRejectedRatio()).isZero();
            assertThat(sluice.monitor().getRecentRejections()).isNotEmpty().allMatch(event -> event.shadow());
        }
    }
}
