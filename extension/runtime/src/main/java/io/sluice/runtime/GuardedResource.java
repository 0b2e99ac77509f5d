package io.sluice.runtime;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.runtime.config.RulesCache;
import io.sluice.runtime.context.ContextHolder;
import io.sluice.runtime.context.HttpExchange;

/** The guard of one resource, and its {@link ResourcePolicy} under the active rules. */
public final class GuardedResource {
    private final Guard guard;
    private final ContextHolder contextHolder;
    private final RulesCache<ResourcePolicy> policy;

    public GuardedResource(SluiceRuntime runtime, String name) {
        guard = runtime.sluice().guard(name);
        contextHolder = runtime.contextHolder();
        policy = new RulesCache<>(
                runtime.sluice(), rules -> ResourcePolicy.of(guard.getRules(), rules, runtime.attributeReader()));
    }

    public Guard getGuard() {
        return guard;
    }

    public ResourcePolicy getPolicy() {
        return policy.get();
    }

    /** Adds the quotas of {@code call} to the current request's response, if {@code callPolicy} reports quotas. */
    public void reportQuotas(ResourcePolicy callPolicy, Call call) {
        if (callPolicy.reportsQuotas()) {
            HttpExchange exchange = contextHolder.getContext().exchange();
            if (exchange != null) {
                exchange.addQuotas(guard.getQuotas(call));
            }
        }
    }
}
