package io.sluice.fault;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.Stats;
import io.sluice.model.Calls;
import io.sluice.model.ManualTicker;
import io.sluice.model.StateBackend;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** An engine with the rules of a {@link RuleMix}. Its time stands still, so a stranded waiter never times out. */
public final class FaultFixture implements AutoCloseable {
    public static final Call CALL = Call.of("principal", "alice").and("ip", "192.0.2.1");

    private static final Instant START = Instant.parse("2027-03-01T12:00:00Z");

    /** More calls than the engine takes to start leasing. */
    private static final int LEASING_CALL_COUNT = 140;

    public final Sluice sluice;
    public final Guard guard;
    private final RuleMix mix;
    private final Function<String[], Rules> ruleParser;

    /** {@code tickerFaults} counts each read of the ticker. */
    public FaultFixture(RuleMix mix, FaultInjector tickerFaults) {
        this.mix = mix;
        ManualTicker ticker = new ManualTicker();
        ruleParser = StateBackend.loadBackend().createRuleParser(ticker, START);
        sluice = Sluice.builder()
                .rules(parseRules("1h"))
                .ticker(() -> {
                    tickerFaults.countOperation();
                    return ticker.read();
                })
                .clock(Clock.fixed(START, ZoneOffset.UTC))
                .build();
        sluice.monitor().onBreakerChange(_ -> {});
        guard = sluice.guard("r");
        startLeasing();
    }

    public FaultFixture(RuleMix mix) {
        this(mix, new FaultInjector());
    }

    /** Makes the next call use a lease, if the mix is meant to. */
    public void startLeasing() {
        Calls.countAdmitted(guard, CALL, getLeasingCallCount());
    }

    int getLeasingCallCount() {
        return mix.isLeased() ? LEASING_CALL_COUNT : 0;
    }

    public Rules parseRules(String maxWait) {
        return ruleParser.apply(mix.createProperties(maxWait));
    }

    /** Acquires every slot. */
    public List<Permit> acquireAllSlots() {
        List<Permit> permits = new ArrayList<>();
        while (permits.size() < RuleMix.SLOT_COUNT) {
            permits.add(Calls.assertPermit(guard.tryEnter(CALL)));
        }
        return permits;
    }

    /** Asserts that no call is in flight or waiting, and that the limit admits exactly its number of calls. */
    public void assertIdle() {
        assertThat(guard.stats()).extracting(Stats::inFlight, Stats::waiting).containsExactly(0L, 0L);
        List<Permit> permits = acquireAllSlots();
        Calls.assertRejection(guard.tryEnter(CALL));
        assertThat(guard.stats().inFlight()).isEqualTo(RuleMix.SLOT_COUNT);
        permits.forEach(Permit::success);
    }

    /** Returns the result of {@code future}, and fails if it never completes. */
    public static <T> T awaitResult(Future<T> future) throws ExecutionException {
        try {
            return future.get(60, SECONDS);
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("A waiter is stranded", e);
        }
    }

    @Override
    public void close() {
        sluice.close();
    }
}
