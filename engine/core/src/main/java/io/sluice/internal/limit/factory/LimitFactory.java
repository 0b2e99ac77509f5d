package io.sluice.internal.limit.factory;

import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.FixedConcurrencyLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitLayout;
import io.sluice.internal.limit.RateLimits;
import io.sluice.internal.limit.adaptive.AutoConcurrencyAlgorithm;
import io.sluice.internal.limit.adaptive.DynamicConcurrencyLimit;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.internal.limit.system.CpuLimit;
import io.sluice.internal.limit.system.MaxLatencyAlgorithm;
import io.sluice.internal.limit.system.MaxLoadAlgorithm;
import io.sluice.internal.limit.system.Sensor;
import io.sluice.internal.limit.system.SystemSensors;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.stats.BreakerState;
import org.jspecify.annotations.Nullable;

/**
 * Creates the local limits of one version of a rule. To add a kind of limit, add it to {@link
 * #createChain}; the engine learns from {@link #hasCapability} which events it needs.
 */
public final class LimitFactory {
    private final Rule.@Nullable RateConfig rateConfig;
    private final Rule.@Nullable Concurrency concurrency;
    private final Rule.@Nullable Overload overload;
    private final Rule.@Nullable Isolation isolation;
    private final Rule.@Nullable Breaker breaker;
    private final SystemSensors sensors;
    private final long startEpochNanos;

    /**
     * Creates the factory for a rule.
     *
     * @param rateConfig the rates that this node enforces, which under {@code scope} may be a share of the rule's, or
     *     null
     * @param concurrency the concurrency that this node enforces, likewise
     * @param yieldMeter true for the part of a {@code yield-to} rule that measures the other resource, and so has only the
     *     rates and the concurrency
     * @param startEpochNanos the engine's start time, in nanoseconds since 1970-01-01 UTC
     */
    public LimitFactory(
            Rule rule,
            Rule.@Nullable RateConfig rateConfig,
            Rule.@Nullable Concurrency concurrency,
            boolean yieldMeter,
            SystemSensors sensors,
            long startEpochNanos) {
        this.rateConfig = rateConfig;
        this.concurrency = concurrency;
        this.overload = yieldMeter ? null : rule.overload();
        this.isolation = yieldMeter ? null : rule.isolation();
        this.breaker = yieldMeter ? null : rule.breaker();
        this.sensors = sensors;
        this.startEpochNanos = startEpochNanos;
    }

    /**
     * Creates a chain with no usage, or null if the rule has no local limit. The chain is built from its tail: rates
     * are evaluated first and concurrency last. Among equal delays, the first limit is the one reported.
     */
    public @Nullable Limit createChain(CircuitBreaker.Context context, long nowNanos, LimitLayout layout) {
        Limit chain = null;
        if (concurrency instanceof Rule.Concurrency.Fixed(int maxInFlight)) {
            chain = new FixedConcurrencyLimit("concurrency", maxInFlight).prependTo(chain);
        }
        if (concurrency instanceof Rule.Concurrency.Auto(int min, int max)) {
            chain = new DynamicConcurrencyLimit(new AutoConcurrencyAlgorithm(), min, max).prependTo(chain);
        }
        if (overload != null && overload.maxLatency().isPositive()) {
            chain = new DynamicConcurrencyLimit(new MaxLatencyAlgorithm(overload.maxLatency()), null).prependTo(chain);
        }
        if (overload != null && overload.maxLoad() > 0) {
            Sensor sensor = sensors.getLoadSensor();
            chain = new DynamicConcurrencyLimit(new MaxLoadAlgorithm(overload.maxLoad(), sensor), sensor::poll)
                    .prependTo(chain);
        }
        if (overload != null && overload.maxCpu() > 0) {
            chain = new CpuLimit(overload.maxCpu(), sensors.getCpuSensor()).prependTo(chain);
        }
        if (isolation != null && isolation.poolSize() > 0) {
            long maxInFlight = (long) isolation.poolSize() + isolation.queueCapacity();
            chain = new FixedConcurrencyLimit("pool", maxInFlight).prependTo(chain);
        }
        if (breaker != null) {
            chain = new CircuitBreaker(breaker, context).prependTo(chain);
        }
        if (rateConfig != null) {
            if (rateConfig.banDuration().isPositive()) {
                chain = new BanLimit(rateConfig.banDuration(), layout).prependTo(chain);
            }
            for (Rate rate : rateConfig.rates().reversed()) {
                chain = RateLimits.create(rateConfig, rate, nowNanos, startEpochNanos, layout)
                        .prependTo(chain);
            }
        }
        return chain;
    }

    /** Whether one of the rule's limits implements {@code capability}. It builds a chain, so cache the result. */
    public boolean hasCapability(Class<?> capability) {
        return Limit.findFirst(createChain(new NoOpContext(), 0, new LimitLayout()), capability) != null;
    }

    /** The context of a chain that is inspected and never receives a call. */
    private static final class NoOpContext implements CircuitBreaker.Context {
        @Override
        public long incrementEpoch() {
            return 0;
        }

        @Override
        public void publishTransition(BreakerState from, BreakerState to) {}
    }
}
