package io.sluice;

import static io.sluice.KeyedRules.callKeys;
import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.countRejections;
import static io.sluice.KeyedRules.createCall;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Without {@code max-keys}, a table that fits in an eighth of the heap loses no key. */
class DefaultKeyBoundTest {
    private static final int USER_COUNT = 150_000;

    @Test
    void dailyQuota_150000UsersInRotation_isExceededByNone() {
        try (EngineFixture fixture = createFixture("rate=10/d")) {
            assertThat(callKeys(fixture, "user-", USER_COUNT, 4)).isEqualTo(4 * USER_COUNT);
            fixture.advanceMillis(3_600_000);
            assertThat(callKeys(fixture, "user-", USER_COUNT, 7)).isEqualTo(6 * USER_COUNT);

            assertThat(getStats(fixture).keyCount()).isEqualTo(USER_COUNT);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate=10/d; algorithm=token-bucket",
                "rate=10/d; algorithm=leaky-bucket",
                "rate=50/h, 10/d; algorithm=fixed-window; mode=shadow"
            })
    void dailyQuota_150000UsersWithCost_isExceededByNone(String rule) {
        try (EngineFixture fixture = createFixture(rule + "; cost=arg:0")) {
            for (int index = 0; index < 2 * USER_COUNT; index++) {
                fixture.countAdmitted(createCall("user-" + index % USER_COUNT, 6), 1);
            }

            assertThat(countRejections(fixture)).isEqualTo(USER_COUNT);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @Test
    void ban_100001OtherKeysBanned_lastsUntilItsEnd() {
        try (EngineFixture fixture = createFixture("rate=5/min; ban=1d; cost=arg:0")) {
            countAdmitted(fixture, "first", 6);
            for (int index = 0; index < 100_001; index++) {
                fixture.advanceMillis(1);
                fixture.countAdmitted(createCall("user-" + index, 5), 2);
            }

            assertThat(assertRejection(fixture.guard.tryEnter(createUserCall("first")))
                            .retryAfter())
                    .isEqualTo(Duration.ofDays(1).minusMillis(100_001));
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }
}
