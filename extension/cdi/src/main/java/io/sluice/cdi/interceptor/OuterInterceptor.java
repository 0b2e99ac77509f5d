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
 * The default position of a guard. It is outside {@code @Transactional}, whose priority is 200, so that no transaction is
 * open while a call waits for admission.
 */
@Guarded
@Interceptor
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
public class OuterInterceptor implements Serializable {
    @Serial
    private static final long serialVersionUID = 3L;

    private final TargetGuardsCache cache;

    @Inject
    public OuterInterceptor(GuardRegistry registry) {
        cache = new TargetGuardsCache(registry);
    }

    @AroundInvoke
    public @Nullable Object intercept(InvocationContext context) throws Exception {
        return cache.getGuards(context).invokeOuter(context);
    }
}
