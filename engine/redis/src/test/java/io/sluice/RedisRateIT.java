package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the engine's rate tests with all limiter state in Redis. */
class RedisRateIT extends RateTest {
    /** Uses a smaller quota, because each call is a round trip. */
    @Override
    @Test
    void dailyQuota_atMidnightUtc_resets() {
        try (EngineFixture fixture = new EngineFixture("r.rate=50/d", "r.algorithm=fixed-window")) {
            assertThat(fixture.countAdmitted(20)).isEqualTo(20);
            fixture.advanceMillis(100_000);
            assertThat(fixture.countAdmitted(60)).isEqualTo(50);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(Duration.ofDays(1));
        }
    }

    /** The Redis clock has microsecond resolution, so a leaky bucket loses up to 1 µs to rounding on each call. */
    @Override
    @ParameterizedTest
    @CsvSource({"leaky-bucket,900", "leaky-bucket,7", "token-bucket,900", "token-bucket,7"})
    void bucket_callsAtRetryAfter_doNotDrift(String algorithm, int rate) {
        try (EngineFixture fixture = new EngineFixture("r.rate=" + rate + "/s", "r.algorithm=" + algorithm)) {
            fixture.countAdmitted(rate);
            for (int call = 0; call < rate; call++) {
                fixture.ticker.advance(fixture.assertRejected().retryAfter());
                fixture.assertAdmitted().success();
            }
            long maxErrorMicros = algorithm.equals("leaky-bucket") ? rate : 1;
            assertThat(Duration.ofNanos(fixture.ticker.getElapsedNanos()))
                    .isBetween(Duration.ofSeconds(1), Duration.ofSeconds(1).plusNanos(1000 * maxErrorMicros));
        }
    }
}
