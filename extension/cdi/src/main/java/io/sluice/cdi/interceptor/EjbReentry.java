package io.sluice.cdi.interceptor;

import io.sluice.cdi.platform.EjbView;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Moves the calls of one stateless EJB method to a pool. The container binds an EJB's instance and transaction to the
 * invoking thread, so the pool invokes the bean a second time, and that invocation skips admission.
 */
final class EjbReentry {
    @SuppressWarnings(
            "ThreadLocalUsage") // One for each method, so that a call of another method cannot skip admission.
    private final ThreadLocal<Boolean> admitted = new ThreadLocal<>();

    /** Returns the second invocation, for the pool to run. Call this on the thread of the first invocation. */
    Callable<@Nullable Object> createPoolCall(InvocationContext context) {
        Callable<@Nullable Object> containerCall =
                EjbView.createContainerCall(context.getMethod(), context.getParameters());
        return () -> {
            admitted.set(true);
            try {
                return containerCall.call();
            } finally {
                admitted.remove();
            }
        };
    }

    /** Returns true, once, if the current thread is running the second invocation of an admitted call. */
    boolean consumeAdmission() {
        if (admitted.get() == null) {
            return false;
        }
        admitted.remove();
        return true;
    }
}
