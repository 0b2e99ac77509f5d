package io.sluice.runtime.method;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * The declaration of one guarded method.
 *
 * @param owner the bean class, or the REST Client interface
 * @param supportsPool whether the method can run on a thread of a rule's {@code pool}
 * @param insideFaultTolerance whether the guard runs inside the Fault Tolerance interceptor
 * @param insideTransaction whether the guard runs inside the method's transaction
 * @param noRollbackExceptions the exceptions that do not roll back that transaction
 */
public record GuardedMethod(
        Class<?> owner,
        Method method,
        GuardOptions options,
        Kind kind,
        boolean supportsPool,
        boolean insideFaultTolerance,
        boolean insideTransaction,
        List<Class<?>> noRollbackExceptions) {
    /** The kind of component that declares the method. */
    public enum Kind {
        BEAN,
        EJB,
        REST_CLIENT
    }

    /** Returns whether {@code method} returns a stage, and so is guarded until that stage completes. */
    public static boolean returnsStage(Method method) {
        return method.getReturnType() == CompletionStage.class || method.getReturnType() == CompletableFuture.class;
    }

    public String getResourceName() {
        return options.resourceName().isBlank()
                ? getDisplayName()
                : options.resourceName().strip();
    }

    /** Returns {@code SimpleClassName.method}. */
    public String getDisplayName() {
        return owner.getSimpleName() + "." + method.getName();
    }

    public boolean isAsynchronous() {
        return returnsStage(method);
    }

    /** Returns whether a handler receives every rejection, so that none reaches the caller. */
    public boolean handlesRejections() {
        return HandlerMethods.of(this).handlesRejections();
    }
}
