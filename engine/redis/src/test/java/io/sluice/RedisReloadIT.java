package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Runs the engine's reload tests with all limiter state in Redis. */
class RedisReloadIT extends ReloadTest {
    /** Redis receives a new rate with the key's next call, so the key makes one call before it becomes idle. */
    @Override
    @Test
    void idleKey_afterRateChange_refillsAtNewRate() {
        try (EngineFixture fixture = new EngineFixture("r.rate=5/s", "r.burst=5", "r.per=ip")) {
            fixture.countAdmitted(5);
            fixture.loadRules("r.rate=5/h", "r.burst=5", "r.per=ip");
            fixture.assertRejected();
            fixture.advanceMillis(60_000);
            fixture.loadRules("r.rate=5/h", "r.burst=6", "r.per=ip");
            assertThat(fixture.countAdmitted(9)).isOne();
        }
    }
}
