package io.sluice.internal.limit.adaptive;

import static io.sluice.rule.Rule.Priority.CRITICAL;
import static io.sluice.rule.Rule.Priority.HIGH;
import static io.sluice.rule.Rule.Priority.LOW;
import static io.sluice.rule.Rule.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Reason;
import io.sluice.Sluice;
import io.sluice.model.ManualTicker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The backend has 40 workers with a mean service time of 100 ms: a capacity of 400 calls per second. */
class AutoConcurrencyTest {
    private final ManualTicker ticker = new ManualTicker();
    private final Sluice sluice = Limiters.createEngine(ticker, "r.concurrency=auto");
    private final SimulatedBackend backend =
            new SimulatedBackend(ticker, 40, 0.1, Limiters.adaptGuard(sluice.guard("r")));

    @AfterEach
    void closeEngine() {
        sluice.close();
    }

    private void assertHighUtilizationAndLowLatency(double callsPerSecond) {
        backend.runLoad(60, callsPerSecond);
        SimulatedBackend.Result result = backend.runLoad(60, callsPerSecond);
        assertThat(result.getUtilization()).isGreaterThan(0.95);
        assertThat(result.getMeanLatencySeconds()).isLessThan(1.5 * backend.meanServiceSeconds);
    }

    @Test
    void limit_overloadedFromStart_convergesToCapacity() {
        assertHighUtilizationAndLowLatency(2000);
        assertThat(sluice.monitor().getRecentRejections().getFirst().rejection().reason())
                .isEqualTo(Reason.OVERLOAD);
        assertThat(sluice.monitor().getAllRuleStats())
                .flatMap(rule -> rule.usage())
                .singleElement()
                .satisfies(usage -> assertThat(usage.limit()).isBetween(20.0, 70.0));
    }

    @Test
    void shedding_loadSpike_startsWithinOneSecondAndStopsAfterward() {
        backend.runLoad(30, 200);
        assertThat(backend.runLoad(10, 2000).getMaxInFlight()).isLessThan(1600);
        backend.runLoad(5, 280);
        assertThat(backend.runLoad(60, 280).getRejectedRatio()).isZero();
    }

    @Test
    void limit_sustainedMildOverload_staysStable() {
        for (int round = 0; round < 5; round++) {
            assertHighUtilizationAndLowLatency(440);
        }
    }

    @Test
    void admission_surgeWithinCapacity_rejectsNothing() {
        backend.runLoad(60, 20);
        assertThat(backend.runLoad(60, 280).getRejectedRatio()).isZero();
    }

    @Test
    void admission_burstsWithinCapacity_rejectsNothing() {
        backend.batchSize = 96;
        backend.constantServiceTime = true;
        assertThat(backend.runLoad(120, 160).getRejectedRatio()).isZero();
    }

    @Test
    void admission_slowdownWithinCapacity_rejectsNothing() {
        backend.runLoad(60, 60);
        backend.meanServiceSeconds = 0.4;
        assertThat(backend.runLoad(120, 60).getRejectedRatio()).isZero();
    }

    @Test
    void limit_backendChangesDuringOverload_tracksCapacity() {
        assertHighUtilizationAndLowLatency(800);
        backend.meanServiceSeconds = 0.3;
        assertHighUtilizationAndLowLatency(800);
        backend.meanServiceSeconds = 0.1;
        backend.workerCount = 15;
        assertHighUtilizationAndLowLatency(800);
        backend.workerCount = 50;
        assertHighUtilizationAndLowLatency(800);
    }

    @Test
    void detection_concurrencyBoundedByThreadPool_detectsOverload() {
        backend.threadCount = 200;
        backend.runLoad(60, 200);
        assertHighUtilizationAndLowLatency(1200);
    }

    @Test
    void limit_fastFailures_areNotCountedAsSpareCapacity() {
        backend.failureRatio = 0.3;
        assertHighUtilizationAndLowLatency(1600);
    }

    @Test
    void limit_hungCalls_boundsInFlightAndRecovers() {
        backend.runLoad(60, 200);
        backend.meanServiceSeconds = 1e6;
        backend.workerCount = 10_000;
        assertThat(backend.runLoad(60, 200).getMaxInFlight()).isLessThan(600);
        backend.meanServiceSeconds = 0.1;
        backend.runLoad(75, 200);
        assertThat(backend.runLoad(60, 200).getRejectedRatio()).isZero();
    }

    @Test
    void shedding_afterIdleDay_hasStopped() {
        assertHighUtilizationAndLowLatency(1200);
        backend.runLoad(1, 1);
        ticker.advance(Duration.ofDays(1));
        backend.workerCount = 400;
        assertThat(backend.runLoad(20, 2000).getRejectedRatio()).isZero();
    }

    @Test
    void shedding_mixedPriorities_rejectsLowestFirst() {
        backend.priorities = List.of(LOW, LOW, LOW, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, HIGH, CRITICAL);
        assertHighUtilizationAndLowLatency(1000);
        SimulatedBackend.Result result = backend.runLoad(60, 1000);
        assertThat(result.getRejectedRatio(CRITICAL)).isZero();
        assertThat(result.getRejectedRatio(HIGH)).isZero();
        assertThat(result.getRejectedRatio(NORMAL)).isBetween(0.5, 0.7);
        assertThat(result.getRejectedRatio(LOW)).isGreaterThan(0.9);
    }

    @Test
    void shedding_startOfSpike_rejectsNoCriticalCall() {
        backend.priorities = List.of(NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, CRITICAL);
        backend.runLoad(30, 200);
        assertThat(backend.runLoad(30, 1200).getRejectedRatio(CRITICAL)).isZero();
    }

    @Test
    void shedding_criticalLoadAboveCapacity_rejectsCriticalCalls() {
        backend.priorities = List.of(CRITICAL);
        assertHighUtilizationAndLowLatency(1200);
    }

    @Test
    void limit_minAndMaxConcurrency_staysWithinBounds() {
        sluice.override("r", Map.of("min-concurrency", "100", "max-concurrency", "150"));
        assertThat(backend.runLoad(30, 2000).getMaxInFlight()).isEqualTo(150);
        assertThat(backend.runLoad(30, 2000).getMeanLatencySeconds()).isBetween(0.23, 0.28);
    }

    @Test
    void maxConcurrency_criticalTraffic_reservesSlots() {
        sluice.override("r", Map.of("max-concurrency", "32"));
        backend.priorities = List.of(NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, CRITICAL);
        SimulatedBackend.Result result = backend.runLoad(60, 800);
        assertThat(result.getMaxInFlight()).isLessThanOrEqualTo(32);
        assertThat(result.getRejectedRatio(CRITICAL)).isLessThan(0.003);
    }

    @Test
    void shadowMode_overload_reportsWithoutRejecting() {
        sluice.override("r", Map.of("mode", "shadow"));
        backend.runLoad(30, 200);
        assertThat(sluice.monitor().getRecentRejections()).isEmpty();
        assertThat(backend.runLoad(10, 1200).getRejectedRatio()).isZero();
        assertThat(sluice.monitor().getRecentRejections()).isNotEmpty().allMatch(event -> event.shadow());
    }

    @Test
    void reload_duringShedding_keepsCapacityEstimate() {
        assertHighUtilizationAndLowLatency(2000);
        sluice.override("r", Map.of("max-concurrency", "10000"));
        assertThat(backend.runLoad(2, 2000).getMaxInFlight()).isLessThan(80);
    }

    @Test
    void reload_fromFixedLimitWithCallsInFlight_convergesToCapacity() {
        sluice.override("r", Map.of("concurrency", "300"));
        backend.runLoad(10, 1200);
        sluice.revert("r");
        assertHighUtilizationAndLowLatency(1200);
    }
}
