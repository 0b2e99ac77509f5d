package io.sluice.benchmarks.overload;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** The limiters under comparison. Netflix's use their defaults, except for a maximum limit that suffices for every scenario. */
public enum LimiterKind {
    SLUICE("Sluice"),
    VEGAS("Vegas"),
    WINDOWED_VEGAS("Vegas, windowed"),
    GRADIENT2("Gradient2"),
    WINDOWED_GRADIENT2("Gradient2, windowed"),
    NONE("no guard");

    private static final int MAX_LIMIT = 2000;

    public final String title;

    LimiterKind(String title) {
        this.title = title;
    }

    /** Simulates {@code scenario} with this limiter, and returns the result of each phase. */
    public List<PhaseResult> runScenario(Scenario scenario) {
        return Simulation.runScenario(scenario, this::createLimiter);
    }

    private Limiter createLimiter(LongSupplier clock) {
        return switch (this) {
            case SLUICE -> createSluiceLimiter(clock);
            case VEGAS -> createNetflixLimiter(createVegasLimit(), clock);
            case WINDOWED_VEGAS ->
                createNetflixLimiter(WindowedLimit.newBuilder().build(createVegasLimit()), clock);
            case GRADIENT2 -> createNetflixLimiter(createGradient2Limit(), clock);
            case WINDOWED_GRADIENT2 ->
                createNetflixLimiter(WindowedLimit.newBuilder().build(createGradient2Limit()), clock);
            case NONE -> _ -> () -> {};
        };
    }

    private static Limiter createSluiceLimiter(LongSupplier clock) {
        Rules rules = Rules.parse(Map.of(
                "sluice.rule.server.concurrency", "auto",
                "sluice.rule.urgent.resource", "server",
                "sluice.rule.urgent.when", "caller is checkout",
                "sluice.rule.urgent.priority", "critical"));
        Guard guard =
                Sluice.builder().rules(rules).ticker(clock::getAsLong).build().guard("server");
        Call checkout = Call.of("caller", "checkout");
        return critical ->
                guard.tryEnter(critical ? checkout : Call.EMPTY) instanceof Permit permit ? permit::success : null;
    }

    private static Limit createVegasLimit() {
        return VegasLimit.newBuilder().maxConcurrency(MAX_LIMIT).build();
    }

    private static Limit createGradient2Limit() {
        return Gradient2Limit.newBuilder().maxConcurrency(MAX_LIMIT).build();
    }

    private static Limiter createNetflixLimiter(Limit limit, LongSupplier clock) {
        SimpleLimiter<String> limiter =
                SimpleLimiter.newBuilder().limit(limit).nanoClock(clock).build();
        return _ -> limiter.acquire("")
                .<Runnable>map(listener -> listener::onSuccess)
                .orElse(null);
    }
}
