package io.sluice.runtime.invocation;

import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.runtime.context.ContextHolder;
import org.jspecify.annotations.Nullable;

/** Passes the rejections and failures of a synchronous method to its handlers. */
record FallbackStrategy(Strategy next, FallbackInvoker fallbackInvoker, ContextHolder contextHolder)
        implements Strategy {
    @Override
    public @Nullable Object invoke(Invocation invocation) throws Exception {
        Object result;
        try {
            result = next.invoke(invocation);
        } catch (Exception | Error failure) {
            if (invocation.getDecision() instanceof Permit) {
                return fallbackInvoker.handleFailureOnCallerThread(invocation, failure);
            }
            throw failure;
        }
        return invocation.getDecision() instanceof Rejection rejection
                ? fallbackInvoker.handleRejection(
                        invocation, rejection, contextHolder.getContext().exchange())
                : result;
    }
}
