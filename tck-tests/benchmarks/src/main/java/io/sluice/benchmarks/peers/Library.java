package io.sluice.benchmarks.peers;

import static io.sluice.benchmarks.peers.Case.MAX_CONCURRENCY;

import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import io.github.bucket4j.Bucket;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.sluice.benchmarks.peers.Case.Limits;
import io.smallrye.faulttolerance.api.RateLimitException;
import io.smallrye.faulttolerance.api.TypedGuard;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The libraries under comparison, and the configuration of each peer. */
public enum Library {
    SLUICE("Sluice"),
    SENTINEL("Sentinel"),
    RESILIENCE4J("Resilience4j"),
    BUCKET4J("Bucket4j"),
    FAILSAFE("Failsafe"),
    GUAVA("Guava"),
    SMALLRYE("SmallRye"),
    /** Its default algorithm, Vegas, which updates the limit after each call. */
    NETFLIX("Netflix"),
    /** Vegas with one update for each window of samples. */
    NETFLIX_WINDOWED("Netflix, windowed");

    public final String title;

    Library(String title) {
        this.title = title;
    }

    /** Creates the call for {@code workload}, which must {@linkplain Case#hasLibrary have} this library. */
    public GuardedCall createCall(Case workload) {
        if (!workload.hasLibrary(this)) {
            throw new IllegalArgumentException("Case " + workload + " has no configuration for library " + this);
        }
        return switch (this) {
            case SLUICE -> SluiceCalls.createCall(workload);
            case SENTINEL -> createSentinelCall(workload);
            case SMALLRYE -> defineSmallRyeGuard(workload).createCall(workload.keyPattern);
            default -> createPeerCall(workload);
        };
    }

    private GuardedCall createPeerCall(Case workload) {
        KeyPattern keyPattern = workload.keyPattern;
        return switch (workload.limits) {
            case RATE -> defineRateLimiter(workload.rate).createCall(keyPattern);
            case CONCURRENCY -> defineBulkhead().createCall(keyPattern);
            case BREAKER -> defineBreaker().createCall(keyPattern);
            case ALL_THREE ->
                PeerLimiter.composeCall(defineRateLimiter(workload.rate), defineBulkhead(), defineBreaker());
            case ADAPTIVE_CONCURRENCY -> createNetflixCall();
            case TWO_KEYED_RATES, KEYED_AND_UNKEYED_RATES -> {
                GuardedCall first = defineRateLimiter(workload.rate).createCall(keyPattern);
                GuardedCall second = workload.limits == Limits.TWO_KEYED_RATES
                        ? defineRateLimiter(workload.rate).createCall(keyPattern)
                        : defineRateLimiter(Rate.UNREACHABLE).createCall(KeyPattern.NONE);
                yield key -> first.tryCall(key) && second.tryCall(key);
            }
        };
    }

    private PeerLimiter<?> defineRateLimiter(Rate rate) {
        return switch (this) {
            case RESILIENCE4J -> {
                var config = RateLimiterConfig.custom()
                        .limitForPeriod(rate.count())
                        .limitRefreshPeriod(rate.period())
                        .timeoutDuration(Duration.ZERO)
                        .build();
                yield new PeerLimiter<>(() -> RateLimiter.of("r", config), limiter -> limiter.acquirePermission());
            }
            case BUCKET4J -> {
                var builder = Bucket.builder()
                        .addLimit(limit -> rate.isFixedWindow()
                                ? limit.capacity(rate.count()).refillIntervally(rate.count(), rate.period())
                                : limit.capacity(rate.count()).refillGreedy(rate.count(), rate.period()));
                yield new PeerLimiter<>(builder::build, bucket -> bucket.tryConsume(1));
            }
            case FAILSAFE -> {
                var builder = dev.failsafe.RateLimiter.burstyBuilder(rate.count(), rate.period());
                yield new PeerLimiter<>(builder::build, limiter -> limiter.tryAcquirePermit());
            }
            case GUAVA -> {
                double permitsPerSecond =
                        rate.count() * 1000.0 / (double) rate.period().toMillis();
                yield new PeerLimiter<>(
                        () -> com.google.common.util.concurrent.RateLimiter.create(permitsPerSecond),
                        limiter -> limiter.tryAcquire());
            }
            default -> throw new IllegalStateException("Library " + this + " has no separate rate limiter");
        };
    }

    private PeerLimiter<?> defineBulkhead() {
        if (this == FAILSAFE) {
            var builder = dev.failsafe.Bulkhead.builder(MAX_CONCURRENCY);
            return new PeerLimiter<>(
                    builder::build, bulkhead -> bulkhead.tryAcquirePermit() && completeCall(bulkhead::releasePermit));
        }
        var config = BulkheadConfig.custom().maxConcurrentCalls(MAX_CONCURRENCY).build();
        return new PeerLimiter<>(
                () -> Bulkhead.of("r", config),
                bulkhead -> bulkhead.tryAcquirePermission() && completeCall(bulkhead::onComplete));
    }

    private PeerLimiter<?> defineBreaker() {
        if (this == FAILSAFE) {
            var builder = dev.failsafe.CircuitBreaker.builder();
            return new PeerLimiter<>(
                    builder::build, breaker -> breaker.tryAcquirePermit() && completeCall(breaker::recordSuccess));
        }
        var config = CircuitBreakerConfig.ofDefaults();
        return new PeerLimiter<>(
                () -> CircuitBreaker.of("r", config),
                breaker -> breaker.tryAcquirePermission()
                        && completeCall(() -> breaker.onSuccess(0, TimeUnit.NANOSECONDS)));
    }

    private GuardedCall createNetflixCall() {
        Limit vegas = VegasLimit.newDefault();
        Limiter<String> limiter = SimpleLimiter.newBuilder()
                .limit(this == NETFLIX_WINDOWED ? WindowedLimit.newBuilder().build(vegas) : vegas)
                .build();
        return key -> {
            Limiter.Listener listener = limiter.acquire(key).orElse(null);
            return listener != null && completeCall(listener::onSuccess);
        };
    }

    private static GuardedCall createSentinelCall(Case workload) {
        List<FlowRule> flowRules = new ArrayList<>();
        if (hasLimit(workload, Limits.RATE)) {
            // Sentinel counts per second, so a rate of one call per hour rounds to 0.
            long callsPerSecond = workload.rate.count() / workload.rate.period().toSeconds();
            flowRules.add(new FlowRule("r").setCount((double) callsPerSecond));
        }
        if (hasLimit(workload, Limits.CONCURRENCY)) {
            flowRules.add(
                    new FlowRule("r").setGrade(RuleConstant.FLOW_GRADE_THREAD).setCount(MAX_CONCURRENCY));
        }
        FlowRuleManager.loadRules(flowRules);
        if (hasLimit(workload, Limits.BREAKER)) {
            DegradeRuleManager.loadRules(List.of(new DegradeRule("r")
                    .setGrade(RuleConstant.DEGRADE_GRADE_EXCEPTION_RATIO)
                    .setCount(0.5)
                    .setTimeWindow(10)));
        }
        return _ -> {
            try {
                SphU.entry("r").exit();
                return true;
            } catch (BlockException _) {
                return false;
            }
        };
    }

    private static PeerLimiter<?> defineSmallRyeGuard(Case workload) {
        TypedGuard.Builder<Boolean> builder = TypedGuard.create(Boolean.class);
        if (hasLimit(workload, Limits.RATE)) {
            builder.withRateLimit()
                    .limit(workload.rate.count())
                    .window(workload.rate.period().toMillis(), ChronoUnit.MILLIS)
                    .done();
        }
        if (hasLimit(workload, Limits.CONCURRENCY)) {
            builder.withBulkhead().limit(MAX_CONCURRENCY).done();
        }
        if (hasLimit(workload, Limits.BREAKER)) {
            builder.withCircuitBreaker().done();
        }
        return new PeerLimiter<>(builder::build, guard -> {
            try {
                return guard.get(() -> true);
            } catch (RateLimitException _) {
                return false;
            }
        });
    }

    private static boolean hasLimit(Case workload, Limits limit) {
        return workload.limits == limit || workload.limits == Limits.ALL_THREE;
    }

    private static boolean completeCall(Runnable onCompletion) {
        onCompletion.run();
        return true;
    }
}
