package io.sluice.runtime;

import io.sluice.Call;
import io.sluice.Sluice;
import io.sluice.runtime.attribute.AttributeReader;
import io.sluice.runtime.attribute.ContextCall;
import io.sluice.runtime.concurrent.RuntimeExecutors;
import io.sluice.runtime.context.CallContext;
import io.sluice.runtime.context.ContextHolder;
import io.sluice.runtime.context.IdleRequestReaper;
import io.sluice.runtime.spi.BeanResolver;
import io.sluice.runtime.spi.ContextPropagator;
import io.sluice.runtime.spi.HttpStatusReader;
import io.sluice.runtime.spi.TransactionSupport;
import java.util.Collection;
import java.util.concurrent.Executor;

/**
 * The engine of one application, and the services that its interceptors and filters share.
 *
 * @param contextCall the attributes of whichever thread reads them
 */
public record SluiceRuntime(
        Sluice sluice,
        ClassLoader applicationLoader,
        BeanResolver beanResolver,
        ContextPropagator contextPropagator,
        TransactionSupport transactionSupport,
        HttpStatusReader statusReader,
        RuntimeExecutors executors,
        ContextHolder contextHolder,
        AttributeReader attributeReader,
        Call contextCall,
        IdleRequestReaper idleRequestReaper) {
    /** Creates the services from the container's ports. Close {@link #executors} when the application stops. */
    public static SluiceRuntime create(
            Sluice sluice,
            ClassLoader applicationLoader,
            Collection<String> declaredRoles,
            BeanResolver beanResolver,
            ContextPropagator contextPropagator,
            TransactionSupport transactionSupport,
            HttpStatusReader statusReader) {
        var executors = new RuntimeExecutors(contextPropagator, applicationLoader);
        var contextHolder = new ContextHolder();
        var attributeReader = new AttributeReader(sluice, contextHolder, beanResolver, declaredRoles);
        return new SluiceRuntime(
                sluice,
                applicationLoader,
                beanResolver,
                contextPropagator,
                transactionSupport,
                statusReader,
                executors,
                contextHolder,
                attributeReader,
                new ContextCall(attributeReader),
                new IdleRequestReaper(
                        executors, () -> sluice.rules().getGlobalConfig().requestLease()));
    }

    /**
     * Captures the current thread's container context and {@link CallContext}. The returned executor runs each task
     * synchronously, in both of them and in a request scope.
     */
    public Executor captureCallerContext() {
        CallContext callerContext = attributeReader.copyContext();
        Executor containerContext = contextPropagator.captureContext();
        return task -> containerContext.execute(() -> contextPropagator.runInRequestScope(() -> {
            CallContext previous = contextHolder.swapContext(callerContext);
            try {
                task.run();
            } finally {
                contextHolder.swapContext(previous);
            }
        }));
    }
}
