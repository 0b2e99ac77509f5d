package io.sluice.internal.limit.adaptive;

import static io.sluice.rule.Rule.Priority.CRITICAL;
import static io.sluice.rule.Rule.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.model.ManualTicker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares load shedders that use leases with the same rules without leases, on identical traffic. The backend has 20
 * workers with a mean service time of 200 µs: a capacity of 100,000 calls per second.
 */
class HighRateSheddingTest {
    private static final int NORMAL_RATE = 50_000;
    private static final double STEP_SECONDS = 0.01;

    /** A rule with {@code counts=failures} prevents leases. This one has no other effect. */
    private static final List<String> NO_LEASES =
            List.of("n.resource=r", "n.rate=1000000000/s", "n.counts=failures", "n.mode=shadow");

    private final List<Sluice> engines = new ArrayList<>();
    private int tickerReadCount;

    @AfterEach
    void closeEngines() {
        engines.forEach(Sluice::close);
    }

    private SimulatedBackend createBackend(String properties, boolean leases) {
        List<String> rules = new ArrayList<>(List.of(properties.split(";")));
        if (!leases) {
            rules.addAll(NO_LEASES);
        }
        ManualTicker ticker = new ManualTicker();
        Sluice sluice = Limiters.createEngine(
                () -> {
                    tickerReadCount++;
                    return ticker.read();
                },
                rules.toArray(String[]::new));
        engines.add(sluice);
        return new SimulatedBackend(ticker, 20, 0.0002, Limiters.adaptGuard(sluice.guard("r")));
    }

    /** Returns the time from {@code change} to the first rejection. */
    private double measureDetectionSeconds(
            String properties, boolean leases, int callsPerSecond, Consumer<SimulatedBackend> change) {
        SimulatedBackend backend = createBackend(properties, leases);
        tickerReadCount = 0;
        assertThat(backend.runLoad(1, NORMAL_RATE).getRejectedRatio()).isZero();
        assertThat(tickerReadCount < NORMAL_RATE).isEqualTo(leases);
        change.accept(backend);
        int stepCount = 1;
        while (!(backend.runLoad(STEP_SECONDS, callsPerSecond).getRejectedRatio() > 0)) {
            assertThat(++stepCount * STEP_SECONDS)
                    .as("seconds without shedding")
                    .isLessThan(10);
        }
        return stepCount * STEP_SECONDS;
    }

    @ParameterizedTest
    @CsvSource({
        // A spike, mild overload, a hang, a latency rise, and a spike that a thread pool bounds.
        "r.concurrency=auto, 300000, 0.0002, 1000000",
        "r.concurrency=auto, 110000, 0.0002, 1000000",
        "r.concurrency=auto, 50000, 1000000, 1000000",
        "r.concurrency=auto, 50000, 0.0006, 1000000",
        "r.concurrency=auto, 150000, 0.0002, 60",
        "r.max-latency=5ms, 50000, 0.0006, 1000000",
        "r.max-latency=5ms, 50000, 1000000, 1000000",
        "r.max-latency=5ms, 50000, 0.01, 16"
    })
    void detection_withLeases_isAsFastAsWithout(
            String properties, int callsPerSecond, double serviceSeconds, int threadCount) {
        Consumer<SimulatedBackend> change = backend -> {
            backend.meanServiceSeconds = serviceSeconds;
            backend.threadCount = threadCount;
        };
        double expectedSeconds = measureDetectionSeconds(properties, false, callsPerSecond, change);
        double actualSeconds = measureDetectionSeconds(properties, true, callsPerSecond, change);
        assertThat(actualSeconds).isLessThanOrEqualTo(expectedSeconds + 3.5 * STEP_SECONDS);
    }

    @Test
    void limit_overloadAfterLeases_convergesToCapacityAndLeasesAgainAfterward() {
        SimulatedBackend backend = createBackend("r.concurrency=auto", true);
        backend.runLoad(1, NORMAL_RATE);
        backend.runLoad(4, 150_000);
        SimulatedBackend.Result overload = backend.runLoad(1, 150_000);
        assertThat(overload.getUtilization()).isGreaterThan(0.95);
        assertThat(overload.getMeanLatencySeconds()).isLessThan(1.5 * backend.meanServiceSeconds);
        backend.runLoad(2, NORMAL_RATE);
        tickerReadCount = 0;
        assertThat(backend.runLoad(1, NORMAL_RATE).getRejectedRatio()).isZero();
        assertThat(tickerReadCount).isLessThan(NORMAL_RATE);
    }

    @Test
    void admission_surgeAndSlowdownWithinCapacity_rejectsNothing() {
        SimulatedBackend backend = createBackend("r.concurrency=auto", true);
        backend.runLoad(1, 20_000);
        assertThat(backend.runLoad(3, 70_000).getRejectedRatio()).isZero();
        backend.meanServiceSeconds = 0.0006;
        assertThat(backend.runLoad(3, 20_000).getRejectedRatio()).isZero();
    }

    @Test
    void maxLatency_trafficStopsDuringLease_rejectsNothing() {
        SimulatedBackend backend = createBackend("r.max-latency=1ms", true);
        for (int burst = 0; burst < 10; burst++) {
            assertThat(backend.runLoad(0.033, NORMAL_RATE).getRejectedRatio()).isZero();
            assertThat(backend.runLoad(5, 2).getRejectedRatio()).isZero();
        }
    }

    @Test
    void limit_callsHungOnLeases_recoversOnceTheyAreLongRunning() {
        SimulatedBackend backend = createBackend("r.concurrency=auto", true);
        backend.runLoad(0.5, NORMAL_RATE);
        backend.meanServiceSeconds = 1e9;
        backend.workerCount = 1_000_000;
        backend.runLoad(2, 20_000);
        backend.meanServiceSeconds = 0.0002;
        assertThat(backend.runLoad(5, 200).getRejectedRatio()).isOne();
        backend.runLoad(75, 200);
        assertThat(backend.runLoad(30, 200).getRejectedRatio()).isZero();
    }

    @Test
    void maxConcurrency_hangDuringLease_keepsLimitAndReserve() {
        SimulatedBackend backend = createBackend("r.concurrency=auto;r.max-concurrency=64", true);
        backend.priorities = List.of(NORMAL, NORMAL, NORMAL, CRITICAL);
        backend.runLoad(0.5, NORMAL_RATE);
        backend.meanServiceSeconds = 1e6;
        backend.priorities = List.of(NORMAL);
        assertThat(backend.runLoad(STEP_SECONDS, NORMAL_RATE).getMaxInFlight()).isEqualTo(56);
        backend.priorities = List.of(CRITICAL);
        assertThat(backend.runLoad(STEP_SECONDS, NORMAL_RATE).getMaxInFlight()).isEqualTo(64);
    }
}
