package io.sluice.internal.limit.adaptive;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.Sluice;
import io.sluice.Ticker;
import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.Limit.CallResult;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.adaptive.SimulatedBackend.Limiter;
import io.sluice.model.TestRules;
import io.sluice.rule.Rule.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Adapts guards and limits to a {@link SimulatedBackend}. */
public final class Limiters {
    private static final LimitData NO_DATA = LimitData.createEmpty(0);

    private Limiters() {}

    /** Creates an engine with {@code rules}, in which the attribute {@code caller} sets the priority on {@code r}. */
    public static Sluice createEngine(Ticker ticker, String... rules) {
        List<String> allRules = new ArrayList<>(List.of(rules));
        for (Priority priority : List.of(Priority.LOW, Priority.HIGH, Priority.CRITICAL)) {
            allRules.add(priority + ".resource=r");
            allRules.add(priority + ".when=caller is " + priority);
            allRules.add(priority + ".priority=" + priority);
        }
        return Sluice.builder()
                .ticker(ticker)
                .rules(TestRules.parseRules(allRules.toArray(String[]::new)))
                .build();
    }

    public static Limiter adaptGuard(Guard guard) {
        return priority -> guard.tryEnter(Call.of("caller", priority.name())) instanceof Permit permit
                ? succeeded -> permit.finish(succeeded ? Outcome.SUCCESS : Outcome.FAILURE)
                : null;
    }

    /** Drives a limit without an engine, so that a test can give it a simulated sensor. */
    public static <T extends Limit & LoadShedder> Limiter adaptLimit(T limit, LongSupplier clock) {
        int[] inFlight = {0};
        return priority -> {
            limit.pollSensor();
            long startNanos = clock.getAsLong();
            if (limit.computeDelayNanos(NO_DATA, startNanos, 1, 0, inFlight[0], priority) != 0) {
                limit.recordRejection(startNanos, inFlight[0], priority);
                return null;
            }
            int concurrency = ++inFlight[0];
            limit.consumePermits(NO_DATA, startNanos, startNanos, 1, concurrency, priority);
            return _ -> limit.recordCompletion(new CallCompletion(
                    clock.getAsLong(), startNanos, 0, CallResult.SUCCESS, inFlight[0]--, concurrency, priority));
        };
    }
}
