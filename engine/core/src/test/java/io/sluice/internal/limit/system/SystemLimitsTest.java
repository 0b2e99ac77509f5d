package io.sluice.internal.limit.system;

import static io.sluice.rule.Rule.Priority.CRITICAL;
import static io.sluice.rule.Rule.Priority.LOW;
import static io.sluice.rule.Rule.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.adaptive.DynamicConcurrencyLimit;
import io.sluice.internal.limit.adaptive.Limiters;
import io.sluice.internal.limit.adaptive.SimulatedBackend;
import io.sluice.model.ManualTicker;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.LongToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SystemLimitsTest {
    private static final LimitData NO_DATA = LimitData.createEmpty(0);

    private final ManualTicker ticker = new ManualTicker();
    private final LongSupplier clock = ticker::getElapsedNanos;
    private SimulatedBackend backend;
    private double previousBusySeconds;
    private long previousReadNanos;
    private double loadAverage;

    /** Two cores with a capacity of 400 calls per second, under {@code max-cpu=70%}. */
    private void createCpuLimitedBackend(LongToDoubleFunction cpuReader) {
        CpuLimit limit = new CpuLimit(0.7, new Sensor("max-cpu", clock, cpuReader));
        backend = new SimulatedBackend(ticker, 2, 0.005, Limiters.adaptLimit(limit, clock));
        backend.constantServiceTime = true;
    }

    private double readCpuUsage(long nowNanos) {
        double usage = (backend.getBusySeconds() - previousBusySeconds)
                * 1e9
                / (nowNanos - previousReadNanos)
                / backend.workerCount;
        previousBusySeconds = backend.getBusySeconds();
        previousReadNanos = nowNanos;
        return usage;
    }

    @ParameterizedTest
    @ValueSource(ints = {360, 1200, 4000})
    void maxCpu_sustainedLoad_holdsUsageNearThreshold(int callsPerSecond) {
        createCpuLimitedBackend(this::readCpuUsage);
        backend.threadCount = 200;
        backend.runLoad(10, callsPerSecond);
        for (int second = 0; second < 30; second++) {
            assertThat(backend.runLoad(1, callsPerSecond).getUtilization()).isBetween(0.62, 0.78);
        }
    }

    @Test
    void maxCpu_overload_admitsCriticalCallsAndStopsSheddingAfterward() {
        createCpuLimitedBackend(this::readCpuUsage);
        backend.priorities = List.of(NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, CRITICAL);
        assertThat(backend.runLoad(30, 1200).getRejectedRatio(CRITICAL)).isZero();
        backend.runLoad(2, 100);
        assertThat(backend.runLoad(30, 200).getRejectedRatio()).isZero();
    }

    @Test
    void maxCpu_overloadDuringLeases_revokesThemAndPacesByLeasedCalls() {
        CpuLimit limit = new CpuLimit(0.5, new Sensor("max-cpu", clock, _ -> 1));
        limit.pollSensor();
        limit.consumePermits(NO_DATA, 0, 0, 1, 1, NORMAL);
        for (int reading = 0; reading < 2; reading++) {
            assertThat(limit.getLeasableCalls(NO_DATA, clock.getAsLong())).isPositive();
            limit.recordLeaseStart();
            ticker.advance(500_000_000);
            long nowNanos = clock.getAsLong();
            limit.pollSensor();
            assertThat(limit.computeDelayNanos(NO_DATA, nowNanos, 1, 0, 0, NORMAL))
                    .isNotZero();
            limit.recordLeaseEnd(nowNanos, NORMAL, 10_000, 10_000);
            assertThat(limit.computeDelayNanos(NO_DATA, nowNanos, 1, 0, 0, NORMAL))
                    .isZero();
            limit.consumePermits(NO_DATA, nowNanos, nowNanos, 1, 1, NORMAL);
        }
        assertThat(limit.getLeasableCalls(NO_DATA, clock.getAsLong())).isZero();
        // Half of 20,000 calls per second is one in 100 µs. The balance is -1, and a low priority has no overdraft.
        assertThat(limit.computeDelayNanos(NO_DATA, clock.getAsLong(), 1, 0, 0, LOW))
                .isBetween(199_000L, 201_000L);
    }

    @Test
    void maxCpu_externalLoadEnds_recoversQuickly() {
        createCpuLimitedBackend(nowNanos -> Math.max(readCpuUsage(nowNanos), nowNanos < 120e9 ? 1 : 0));
        backend.runLoad(60, 200);
        assertThat(backend.runLoad(60, 200).getRejectedRatio()).isBetween(0.98, 0.999);
        backend.runLoad(15, 200);
        assertThat(backend.runLoad(10, 200).getRejectedRatio()).isZero();
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, -1, Double.POSITIVE_INFINITY})
    void maxCpu_invalidReading_rejectsNothing(double reading) {
        createCpuLimitedBackend(_ -> reading);
        assertThat(backend.runLoad(10, 300).getRejectedRatio()).isZero();
    }

    @Test
    void maxCpu_readingsBecomeInvalid_stopsShedding() {
        createCpuLimitedBackend(nowNanos -> nowNanos < 10e9 ? readCpuUsage(nowNanos) : Double.NaN);
        backend.runLoad(20, 360);
        assertThat(backend.runLoad(10, 360).getRejectedRatio()).isZero();
    }

    @Test
    void maxLoad_laggingAverage_convergesNearThreshold() {
        Sensor sensor = new Sensor("max-load", clock, _ -> loadAverage);
        var limit = new DynamicConcurrencyLimit(new MaxLoadAlgorithm(8, sensor), sensor::poll);
        backend = new SimulatedBackend(ticker, 4, 0.05, Limiters.adaptLimit(limit, clock));
        backend.threadCount = 200;
        for (int seconds = 0; seconds < 900; seconds += 5) {
            double rejectedRatio = backend.runLoad(5, 240).getRejectedRatio();
            loadAverage += (backend.getInFlight() - loadAverage) * (1 - Math.exp(-5 / 60.0));
            if (seconds > 360) {
                assertThat(loadAverage).isBetween(6.5, 8.5);
                assertThat(rejectedRatio).isBetween(0.58, 0.76);
            }
        }
    }

    @Test
    void maxLatency_overload_holdsMeanBelowThresholdAndStopsSheddingAfterward() {
        try (Sluice sluice = Limiters.createEngine(ticker, "r.max-latency=200ms")) {
            backend = new SimulatedBackend(ticker, 20, 0.05, Limiters.adaptGuard(sluice.guard("r")));
            backend.priorities = List.of(NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, NORMAL, CRITICAL);
            assertThat(backend.runLoad(30, 280).getRejectedRatio()).isZero();
            backend.runLoad(15, 1200);
            for (int round = 0; round < 10; round++) {
                SimulatedBackend.Result result = backend.runLoad(5, 1200);
                assertThat(result.getMeanLatencySeconds()).isBetween(0.17, 0.21);
                assertThat(result.getUtilization()).isGreaterThan(0.99);
                assertThat(result.getRejectedRatio(CRITICAL)).isZero();
            }
            backend.runLoad(2, 280);
            assertThat(backend.runLoad(30, 280).getRejectedRatio()).isZero();
        }
    }

    @Test
    void maxCpu_singleHighReading_rejectsNothing() {
        createCpuLimitedBackend(nowNanos -> nowNanos / 500_000_000 == 10 ? 1 : 0.3);

        assertThat(backend.runLoad(10, 300).getRejectedRatio()).isZero();
    }

    @Test
    void maxCpu_reload_continuesShedding() {
        Sensor sensor = new Sensor("max-cpu", clock, _ -> 1);
        CpuLimit before = new CpuLimit(0.7, sensor);
        new SimulatedBackend(ticker, 2, 0.005, Limiters.adaptLimit(before, clock)).runLoad(10, 300);
        CpuLimit after = new CpuLimit(0.6, sensor);
        after.migrateFrom(before, ticker.getElapsedNanos());

        assertThat(after.getUtilization(NO_DATA, ticker.getElapsedNanos())).isOne();
    }

    @Test
    void maxLatency_reload_continuesShedding() {
        try (Sluice sluice = Limiters.createEngine(ticker, "r.max-latency=200ms")) {
            backend = new SimulatedBackend(ticker, 20, 0.05, Limiters.adaptGuard(sluice.guard("r")));
            backend.runLoad(20, 1200);
            sluice.override("r", Map.of("max-latency", "210ms"));

            assertThat(backend.runLoad(1, 1200).getMeanLatencySeconds()).isBetween(0.15, 0.23);
        }
    }
}
