package io.sluice.runtime.invocation;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.rule.Rule;
import io.sluice.runtime.ResourcePolicy;
import io.sluice.runtime.concurrent.RuntimeExecutors;
import io.sluice.runtime.concurrent.WorkerPool;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The shortest {@code timeout} and the first {@code pool} of the rules that apply to one call. */
record Isolation(@Nullable Duration timeout, @Nullable WorkerPool pool) {
    static final Isolation NONE = new Isolation(null, null);

    static Isolation resolve(ResourcePolicy policy, Guard guard, Call call, RuntimeExecutors executors) {
        if (!policy.hasIsolation()) {
            return NONE;
        }
        Duration timeout = null;
        WorkerPool pool = null;
        for (Rule rule : guard.getMatchingRules(call)) {
            if (rule.mode() == Rule.Mode.ENFORCE && rule.isolation() instanceof Rule.Isolation config) {
                if (config.timeout().isPositive()
                        && (timeout == null || config.timeout().compareTo(timeout) < 0)) {
                    timeout = config.timeout();
                }
                if (pool == null && config.poolSize() > 0) {
                    pool = executors.getPool(rule.id(), config.poolSize());
                }
            }
        }
        return new Isolation(timeout, pool);
    }

    boolean isEnabled() {
        return timeout != null || pool != null;
    }
}
