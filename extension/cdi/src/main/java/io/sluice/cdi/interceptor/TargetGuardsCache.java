package io.sluice.cdi.interceptor;

import jakarta.interceptor.InvocationContext;
import java.io.Serial;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Caches the guards of one interceptor's target. A call through the registry's proxy costs as much as several admissions. */
final class TargetGuardsCache implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    private final GuardRegistry registry;

    // The data race is benign: it only repeats the look-up, and all fields of TargetGuards are final.
    private transient @Nullable TargetGuards cachedGuards;

    TargetGuardsCache(GuardRegistry registry) {
        this.registry = registry;
    }

    TargetGuards getGuards(InvocationContext context) {
        Class<?> targetClass = context.getTarget().getClass();
        TargetGuards guards = cachedGuards;
        if (guards == null || guards.getTargetClass() != targetClass) {
            guards = registry.getGuards(targetClass);
            cachedGuards = guards;
        }
        return guards;
    }
}
