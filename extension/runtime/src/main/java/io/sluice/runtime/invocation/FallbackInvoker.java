package io.sluice.runtime.invocation;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.HttpExchange;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.method.HandlerMethods;
import io.sluice.runtime.spi.BeanHandle;
import io.sluice.runtime.spi.ExceptionFactory;
import io.sluice.runtime.spi.TransactionSupport;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Invokes the handlers of one method. Each operation throws the exception that no handler accepts. */
final class FallbackInvoker {
    private final GuardedMethod method;
    private final HandlerMethods handlers;
    private final MethodOutcomeClassifier classifier;
    private final ExceptionFactory exceptionFactory;
    private final TransactionSupport transactionSupport;
    private final @Nullable BeanHandle handlerBean;

    FallbackInvoker(
            GuardedMethod method,
            SluiceRuntime runtime,
            MethodOutcomeClassifier classifier,
            ExceptionFactory exceptionFactory) {
        this.method = method;
        this.classifier = classifier;
        this.exceptionFactory = exceptionFactory;
        transactionSupport = runtime.transactionSupport();
        handlers = HandlerMethods.of(method);
        handlerBean =
                handlers.isInvokedOnTarget() ? null : runtime.beanResolver().findByType(handlers.handlerClass());
    }

    /** Handles a rejection by the method's own guard. {@code exchange} is the caller's HTTP exchange, if any. */
    @Nullable
    Object handleRejection(Invocation invocation, Rejection rejection, @Nullable HttpExchange exchange)
            throws Exception {
        RejectedException exception = exceptionFactory.createRejectedException(rejection);
        Method handler = handlers.selectHandler(exception);
        if (handler != null) {
            return invokeHandler(handler, invocation, exception);
        }
        if (exchange != null) {
            exchange.markNestedRejection();
        }
        throw exception;
    }

    /** Handles {@code failure} on any thread. */
    @Nullable
    Object handleFailure(Invocation invocation, Throwable failure) throws Exception {
        Throwable recoverable = classifier.findRecoverableException(failure);
        Method handler = recoverable == null ? null : handlers.selectHandler(recoverable);
        if (recoverable == null || handler == null) {
            throw Throwables.rethrow(failure);
        }
        return invokeHandler(handler, invocation, recoverable);
    }

    /** Handles {@code failure}, and keeps a transaction around the guard from committing the method's partial work. */
    @Nullable
    Object handleFailureOnCallerThread(Invocation invocation, Throwable failure) throws Exception {
        Object result = handleFailure(invocation, failure);
        // The handler runs first, because a transaction that is marked for rollback may get no database connection.
        if (method.insideTransaction()
                && method.noRollbackExceptions().stream().noneMatch(type -> type.isInstance(failure))) {
            transactionSupport.setRollbackOnly();
        }
        return result;
    }

    private @Nullable Object invokeHandler(Method handler, Invocation invocation, Throwable exception)
            throws Exception {
        @Nullable Object[] arguments = handlers.createArguments(handler, invocation::getArguments, exception);
        Object target = handlerBean == null || Modifier.isStatic(handler.getModifiers())
                ? invocation.getTarget()
                : handlerBean.getInvocationTarget(handler);
        try {
            return handler.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw Throwables.rethrow(e.getTargetException());
        }
    }
}
