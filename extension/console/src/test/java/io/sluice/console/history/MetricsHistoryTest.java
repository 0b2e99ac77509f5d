package io.sluice.console.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MetricsHistoryTest {
    private long nowNanos;
    private final Sluice sluice = Sluice.builder()
            .ticker(() -> nowNanos)
            .rules(Rules.parse(Map.of(
                    "sluice.rule.orders.rate",
                    "50/s",
                    "sluice.rule.orders.burst",
                    "10",
                    "sluice.rule.orders.concurrency",
                    "30",
                    "sluice.rule.trial.rate",
                    "2/s",
                    "sluice.rule.free.concurrency",
                    "auto",
                    "sluice.rule.trial.mode",
                    "shadow")))
            .build();
    private final MetricsHistory history = new MetricsHistory(sluice.monitor(), () -> nowNanos);

    @AfterEach
    void closeEngine() {
        sluice.close();
    }

    private void sampleAfterSeconds(int seconds) {
        nowNanos += Duration.ofSeconds(seconds).toNanos();
        history.recordSample();
    }

    private static void makeCalls(Guard guard, int callCount) {
        for (int i = 0; i < callCount; i++) {
            if (guard.tryEnter() instanceof Permit permit) {
                permit.success();
            }
        }
    }

    private float[] getColumn(Guard guard, ChartMetric metric) {
        return history.getChart(guard, MetricsHistory.SERIES_LENGTH).columns().get(metric);
    }

    @Test
    void getChart_afterTraffic_hasRatesPerSecondAndActiveLimits() {
        Guard orders = sluice.guard("orders");
        makeCalls(orders, 4);
        sampleAfterSeconds(1);
        sampleAfterSeconds(1);
        makeCalls(orders, 16);
        sampleAfterSeconds(2);

        assertThat(getColumn(orders, ChartMetric.ADMITTED)).containsExactly(0, 5);
        assertThat(getColumn(orders, ChartMetric.REJECTED)).containsExactly(0, 3);
        assertThat(getColumn(orders, ChartMetric.RATE_LIMIT)).endsWith(50);
        assertThat(getColumn(orders, ChartMetric.CONCURRENCY_LIMIT)).endsWith(30);
        assertThat(history.getChart(orders, 2).agesInSeconds()).containsExactly(2.0, 0.0);
    }

    @Test
    void getChart_shadowRule_separatesShadowRejections() {
        sampleAfterSeconds(1);
        Guard trial = sluice.guard("trial");
        makeCalls(trial, 5);
        sampleAfterSeconds(1);

        assertThat(getColumn(trial, ChartMetric.ADMITTED)).containsExactly(5);
        assertThat(getColumn(trial, ChartMetric.REJECTED)).containsExactly(0);
        assertThat(getColumn(trial, ChartMetric.SHADOW_REJECTED)).containsExactly(3);
    }

    @Test
    void getChart_autoWithoutLimit_hasNoConcurrencyLimit() {
        Guard free = sluice.guard("free");
        sampleAfterSeconds(1);
        makeCalls(free, 1);
        sampleAfterSeconds(1);

        assertThat(getColumn(free, ChartMetric.CONCURRENCY_LIMIT)[0]).isNaN();
    }

    @Test
    void getChart_moreSamplesThanSeriesLength_keepsLatestPoints() {
        Guard guard = sluice.guard("free");
        sampleAfterSeconds(1);
        for (int second = 1; second <= MetricsHistory.SERIES_LENGTH + 20; second++) {
            makeCalls(guard, second);
            sampleAfterSeconds(1);
        }
        assertThat(getColumn(guard, ChartMetric.ADMITTED))
                .hasSize(MetricsHistory.SERIES_LENGTH)
                .startsWith(21, 22)
                .endsWith(319, 320);
    }

    @Test
    void getChart_fiveThousandResources_retainsBusiestAndViewed() {
        List<Guard> guards =
                IntStream.range(0, 5000).mapToObj(i -> sluice.guard("r" + i)).toList();
        Guard viewed = guards.get(1);
        Guard lateBusy = guards.get(2);
        sampleAfterSeconds(1);
        history.markViewed(viewed);
        for (int second = 0; second < 3; second++) {
            guards.forEach(guard -> makeCalls(guard, guard.equals(viewed) ? 1 : 2));
            makeCalls(lateBusy, second == 2 ? 100 : 0);
            sampleAfterSeconds(1);
        }

        assertThat(guards.stream().filter(guard -> !Float.isNaN(getColumn(guard, ChartMetric.ADMITTED)[2])))
                .hasSize(MetricsHistory.MAX_CHARTED_RESOURCES)
                .contains(viewed, lateBusy);
        assertThat(history.getLatestSamples()).allMatch(sample -> sample.getMetric(ChartMetric.ADMITTED) > 0);
    }

    @Test
    void recommendLimits_afterTraffic_leavesHeadroomAbovePeak() {
        Guard guard = sluice.guard("search");
        sampleAfterSeconds(1);
        assertThat(history.recommendLimits(guard)).isNull();
        for (int calls : new int[] {100, 500, 200}) {
            for (int batch = 0; batch < 5; batch++) {
                List<Permit> permits = new ArrayList<>();
                IntStream.range(0, calls / 5).forEach(_ -> permits.add(guard.enter()));
                nowNanos += Duration.ofMillis(200).toNanos();
                permits.forEach(Permit::success);
            }
            sampleAfterSeconds(0);
        }

        LimitRecommendation recommendation = history.recommendLimits(guard);
        assertThat(recommendation.getRatePerSecond()).isEqualTo(600);
        assertThat(recommendation.getBurst()).isEqualTo(180);
        assertThat(recommendation.getConcurrency()).isEqualTo(120 + 33);
    }
}
