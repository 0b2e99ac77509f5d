package io.sluice.internal.engine;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.RejectedException;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Runs sample calls on temporary engines, so that the JVM loads, initializes and links the code of admission and
 * completion before an application's first call.
 *
 * <p>That work takes as much stack as the class loader needs, which {@code StackHeadroom} cannot cover on every call, and
 * a class whose initializer overflows the stack is unusable from then on. An application's first failed call may well be
 * the one that overflows. The sample calls start no thread, and are too few to shape the compiler's profiles.
 */
final class StartupLinker {
    private static final Call CALL = Call.of("principal", "sample");

    /** Slightly more calls than it takes to get a lease. */
    private static final int LEASING_CALL_COUNT = 136;

    private StartupLinker() {}

    static void runSampleCalls(Function<EngineSettings, Sluice> factory) {
        runCalls(factory, 1, LEASING_CALL_COUNT, "rate=1000000/s", "concurrency=100", "breaker.error-count=2");
        runCalls(factory, 1, 1, "rate=2/min", "per=principal", "counts=failures", "ban=1min", "concurrency=100");
        runCalls(factory, 1, LEASING_CALL_COUNT, "rate=1000000/s", "per=principal");
        // The ticker advances at each read, so these calls wait without parking for long.
        runCalls(factory, 300_000, 1, "rate=1/1ms", "max-wait=1s");
    }

    private static void runCalls(
            Function<EngineSettings, Sluice> factory, long tickNanos, int successCount, String... properties) {
        AtomicLong ticks = new AtomicLong();
        EngineSettings settings = new EngineSettings(
                parseRule(properties),
                () -> ticks.addAndGet(tickNanos),
                Clock.systemUTC(),
                _ -> {},
                RejectedException::new);
        try (Sluice sluice = factory.apply(settings)) {
            Guard guard = sluice.guard("sample");
            var _ = guard.enterAsync(CALL).thenAccept(Permit::ignore);
            for (int i = 0; i < successCount; i++) {
                if (guard.awaitTurn(CALL) instanceof Permit permit) {
                    permit.success();
                }
            }
            for (int i = 0; i < 4; i++) {
                if (guard.awaitTurn(CALL) instanceof Permit permit) {
                    finishAsFailure(permit, i);
                }
            }
        }
    }

    private static void finishAsFailure(Permit permit, int variant) {
        if (variant == 0) {
            permit.failure(new IllegalStateException());
        } else {
            permit.timedOut();
            permit.finish(Outcome.ofStatus(500));
        }
    }

    private static Rules parseRule(String... properties) {
        Map<String, String> values = new HashMap<>();
        for (String property : properties) {
            String[] nameAndValue = property.split("=", 2);
            values.put("sluice.rule.sample." + nameAndValue[0], nameAndValue[1]);
        }
        return Rules.parse(values);
    }
}
