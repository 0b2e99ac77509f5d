package io.sluice.runtime.invocation;

import io.sluice.runtime.context.CallContext;
import io.sluice.runtime.context.ContextHolder;
import org.jspecify.annotations.Nullable;

/** The last step: invokes the method, with its resource in the {@code via} attribute of nested guards. */
record CallStrategy(String resourceName, ContextHolder contextHolder) implements Strategy {
    @Override
    public @Nullable Object invoke(Invocation invocation) throws Exception {
        if (!invocation.getPolicy().tracksVia()) {
            return invocation.proceed();
        }
        CallContext previous =
                contextHolder.swapContext(contextHolder.getContext().withEnclosingResource(resourceName));
        try {
            return invocation.proceed();
        } finally {
            contextHolder.swapContext(previous);
        }
    }
}
