package io.sluice.cdi.interceptor;

import io.sluice.cdi.Guarded;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serial;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The position of the guard of a method with {@code @Retry} or {@code @Asynchronous}: inside Fault Tolerance, whose
 * priority is 4010.
 */
@Guarded
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_AFTER + 190)
public class InnerInterceptor implements Serializable {
    @Serial
    private static final long serialVersionUID = 3L;

    private final TargetGuardsCache cache;

    @Inject
    public InnerInterceptor(GuardRegistry registry) {
        cache = new TargetGuardsCache(registry);
    }

    @AroundInvoke
    public @Nullable Object intercept(InvocationContext context) throws Exception {
        return cache.getGuards(context).invokeInner(context);
    }
}
