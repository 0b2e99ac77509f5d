package io.sluice.runtime.invocation;

import io.sluice.runtime.GuardedResource;
import io.sluice.runtime.ResourcePolicy;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.attribute.MethodAttributes;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.spi.ExceptionFactory;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Guards the calls of one method, through a chain of strategies:
 *
 * <pre>
 * synchronous:  FallbackStrategy      -> AdmissionStrategy      -> TimeoutStrategy      -> CallStrategy
 * asynchronous: AsyncFallbackStrategy -> AsyncAdmissionStrategy -> AsyncTimeoutStrategy -> CallStrategy
 * </pre>
 *
 * <p>The steps from admission on form one <em>attempt</em>, which has its own permit and can be repeated. A step that
 * repeats attempts belongs between fallback and admission.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A permit is finished when the method's work ends, also if the caller has timed out or stopped waiting.
 *   <li>A permit is finished before the caller or a handler receives the method's result.
 *   <li>A permit counts as timed out exactly when the attempt fails with the timeout exception.
 *   <li>An exception from reading an attribute before admission reaches the caller, and no handler.
 *   <li>Application code never runs on a thread of the engine or on the timer thread.
 * </ul>
 */
public final class MethodGuard {
    private final GuardedResource resource;
    private final MethodAttributes attributes;
    private final Strategy call;
    private final Strategy chain;

    public MethodGuard(GuardedMethod method, SluiceRuntime runtime, ExceptionFactory exceptionFactory) {
        this(method, runtime, exceptionFactory, UnaryOperator.identity(), UnaryOperator.identity());
    }

    /** Creates a guard with a step between fallback and admission. Each decorator receives the admission step. */
    MethodGuard(
            GuardedMethod method,
            SluiceRuntime runtime,
            ExceptionFactory exceptionFactory,
            UnaryOperator<Strategy> attemptDecorator,
            UnaryOperator<AsyncStrategy> asyncAttemptDecorator) {
        resource = new GuardedResource(runtime, method.getResourceName());
        attributes = new MethodAttributes(method.method(), runtime.attributeReader());
        String resourceName = resource.getGuard().getName();
        var classifier = new MethodOutcomeClassifier(method, runtime.statusReader());
        var fallbackInvoker = new FallbackInvoker(method, runtime, classifier, exceptionFactory);
        call = new CallStrategy(resourceName, runtime.contextHolder());
        if (method.isAsynchronous()) {
            var timeout = new AsyncTimeoutStrategy(call, resourceName, runtime.executors(), exceptionFactory);
            var admission = new AsyncAdmissionStrategy(timeout, resource, runtime, classifier);
            chain = new AsyncFallbackStrategy(
                    asyncAttemptDecorator.apply(admission), fallbackInvoker, runtime.contextHolder());
        } else {
            var timeout = new TimeoutStrategy(call, resourceName, runtime, classifier, exceptionFactory);
            var admission = new AdmissionStrategy(timeout, resource, runtime.executors(), classifier);
            chain = new FallbackStrategy(attemptDecorator.apply(admission), fallbackInvoker, runtime.contextHolder());
        }
    }

    /** Runs {@code invocation} through the chain, or directly if {@code sluice.enabled} is false. */
    public @Nullable Object invoke(Invocation invocation) throws Exception {
        ResourcePolicy policy = resource.getPolicy();
        if (!policy.enabled()) {
            return invocation.proceed();
        }
        invocation.initialize(attributes, policy);
        return chain.invoke(invocation);
    }

    /** Runs only the last step, for the second invocation by which {@link Invocation#detach} continues a call. */
    public @Nullable Object invokeAdmitted(Invocation invocation) throws Exception {
        invocation.initialize(attributes, resource.getPolicy());
        return call.invoke(invocation);
    }
}
