package io.sluice;

import io.sluice.model.Calls;
import io.sluice.model.ManualTicker;
import io.sluice.model.StateBackend;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.function.Function;

/** An engine that runs on a {@link ManualTicker}, with helpers that call the guard of the resource {@code r}. */
final class EngineFixture implements AutoCloseable {
    static final Instant START = Instant.parse("2027-03-01T23:58:20Z");

    final ManualTicker ticker = new ManualTicker();
    private final Function<String[], Rules> ruleParser =
            StateBackend.loadBackend().createRuleParser(ticker, START);
    final Sluice sluice;
    final Guard guard;

    EngineFixture(String... properties) {
        sluice = Sluice.builder()
                .rules(ruleParser.apply(properties))
                .ticker(ticker)
                .clock(Clock.fixed(START, ZoneOffset.UTC))
                .build();
        guard = sluice.guard("r");
    }

    int countAdmitted(int callCount) {
        return Calls.countAdmitted(guard, Call.EMPTY, callCount);
    }

    int countAdmitted(Call call, int callCount) {
        return Calls.countAdmitted(guard, call, callCount);
    }

    void recordFailures(int callCount) {
        for (int i = 0; i < callCount; i++) {
            assertAdmitted().failure(new Exception());
        }
    }

    Permit assertAdmitted() {
        return Calls.assertPermit(guard.tryEnter());
    }

    Rejection assertRejected() {
        return Calls.assertRejection(guard.tryEnter());
    }

    void loadRules(String... properties) {
        sluice.load(ruleParser.apply(properties));
    }

    void advanceMillis(long millis) {
        ticker.advance(Duration.ofMillis(millis));
    }

    @Override
    public void close() {
        sluice.close();
    }
}
