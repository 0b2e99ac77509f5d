package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sluice.model.NaiveRate;
import java.util.ArrayDeque;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class WarmUpTest {
    /** Makes one call every 100 µs for one second, and returns the number admitted. */
    private static int countAdmittedInOneSecond(EngineFixture fixture) {
        int admitted = 0;
        for (int i = 0; i < 10_000; i++) {
            admitted += fixture.countAdmitted(1);
            fixture.ticker.advance(100_000);
        }
        return admitted;
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void limit_underLoad_risesLinearlyFromOneThird(String algorithm) {
        try (EngineFixture fixture = new EngineFixture("r.rate=90/s", "r.warm-up=10s", "r.algorithm=" + algorithm)) {
            assertThat(fixture.countAdmitted(100)).isEqualTo(algorithm.equals("leaky-bucket") ? 1 : 30);
            countAdmittedInOneSecond(fixture);
            for (int second = 1; second < 13; second++) {
                // A bucket also admits the amount by which its capacity grows.
                assertThat(countAdmittedInOneSecond(fixture))
                        .isCloseTo(Math.min(90, 34 + 6 * second), within(second < 11 ? 7 : 1));
            }
        }
    }

    @Test
    void limit_whenIdle_fallsAtSameSlope() {
        try (EngineFixture fixture = new EngineFixture("r.rate=90/s", "r.warm-up=10s")) {
            for (int second = 0; second < 11; second++) {
                fixture.countAdmitted(100);
                fixture.advanceMillis(1000);
            }
            fixture.advanceMillis(5000);
            assertThat(fixture.countAdmitted(100)).isEqualTo(60);
            fixture.advanceMillis(3_600_000);
            assertThat(fixture.countAdmitted(100)).isEqualTo(30);
        }
    }

    @Test
    void limit_smallRate_startsAtOneAndReachesFullRate() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s", "r.warm-up=3s")) {
            int[] admitted = new int[5];
            for (int second = 0; second < admitted.length; second++) {
                admitted[second] = fixture.countAdmitted(5);
                fixture.advanceMillis(1000);
            }
            assertThat(admitted).containsExactly(1, 1, 1, 2, 2);
        }
    }

    @Test
    void limit_zeroWarmUp_startsAtFullRate() {
        try (EngineFixture fixture = new EngineFixture("r.rate=9/s", "r.warm-up=0s")) {
            assertThat(fixture.countAdmitted(20)).isEqualTo(9);
        }
    }

    @Test
    void reload_changesRate_keepsWarmUpProgress() {
        try (EngineFixture fixture = new EngineFixture("r.rate=90/s", "r.warm-up=10s")) {
            for (int second = 0; second < 5; second++) {
                fixture.countAdmitted(100);
                fixture.advanceMillis(1000);
            }
            fixture.loadRules("r.rate=900/s", "r.warm-up=10s");
            assertThat(fixture.countAdmitted(1000)).isEqualTo(600);
        }
    }

    @Property(tries = 20, seed = "1")
    void limit_randomTraffic_matchesDocumentedFormula(
            @ForAll long seed, @ForAll @IntRange(min = 30, max = 600) int rate) {
        Random random = new Random(seed);
        ArrayDeque<Integer> window = new ArrayDeque<>();
        double expectedLimit = rate / 3.0;
        double slopePerMilli = (rate - expectedLimit) / 5000;
        double callsPerMilli = 0;
        try (EngineFixture fixture = new EngineFixture("r.rate=" + rate + "/s", "r.warm-up=5s")) {
            for (int nowMillis = 0; nowMillis < 30_000; nowMillis++) {
                callsPerMilli = nowMillis % 2500 == 0
                        ? random.nextDouble() * random.nextDouble() * 2 * rate / 1000
                        : callsPerMilli;
                while (!window.isEmpty() && window.getFirst() <= nowMillis - 1000) {
                    window.removeFirst();
                }
                if (random.nextDouble() < callsPerMilli) {
                    if (fixture.countAdmitted(1) == 1) {
                        window.add(nowMillis);
                        assertThat((double) window.size()).isLessThanOrEqualTo(expectedLimit + 1);
                    } else {
                        assertThat((double) window.size()).isGreaterThan(expectedLimit - 2);
                    }
                }
                expectedLimit = Math.clamp(
                        expectedLimit + (window.size() >= expectedLimit / 2 ? slopePerMilli : -slopePerMilli),
                        rate / 3.0,
                        rate);
                fixture.advanceMillis(1);
            }
        }
    }

    @Property(tries = 60, seed = "2")
    void retryAfter_whileLimitChanges_staysValid(@ForAll long seed, @ForAll @IntRange(min = 1, max = 60) int rate) {
        Random random = new Random(seed);
        String algorithm = NaiveRate.ALGORITHMS.get(random.nextInt(4));
        try (EngineFixture fixture =
                new EngineFixture("r.rate=" + rate + "/s", "r.warm-up=2s", "r.algorithm=" + algorithm)) {
            for (int round = 0; round < 50; round++) {
                fixture.countAdmitted(100);
                fixture.ticker.advance(fixture.assertRejected().retryAfter());
                fixture.assertAdmitted().success();
                fixture.advanceMillis(random.nextInt(1 + random.nextInt(2500)));
            }
        }
    }
}
