package io.sluice.runtime.invocation;

import io.sluice.Decision;
import io.sluice.runtime.ResourcePolicy;
import io.sluice.runtime.attribute.MethodAttributes;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One call of a guarded method. A container adapter extends it for its own interceptor API.
 *
 * <p>The same object is the engine's {@code Call} and holds the state that the strategies share, so that a synchronous
 * call allocates nothing else in the runtime.
 */
public abstract class Invocation implements MethodAttributes.MethodCall {
    @SuppressWarnings("NullAway.Init") // initialize runs before any strategy.
    private MethodAttributes attributes;

    @SuppressWarnings("NullAway.Init")
    private ResourcePolicy policy;

    // The state of the current attempt. An asynchronous attempt has the rest of its state in AsyncAttempt.
    private Isolation isolation = Isolation.NONE;
    private @Nullable Decision decision;
    private boolean permitTransferred;

    /** Returns the instance on which the method is invoked. */
    protected abstract Object getTarget();

    /** Invokes the next interceptor, or the method itself, on the current thread. */
    protected abstract @Nullable Object proceed() throws Exception;

    /**
     * Returns a task that continues this call on another thread, possibly after the interceptor has returned. For a
     * synchronous method, the runtime calls this on the caller's thread.
     *
     * @param continuation calls {@link #proceed}; an adapter returns it unless its container needs more
     */
    protected abstract Callable<@Nullable Object> detach(Callable<@Nullable Object> continuation);

    @Override
    public final List<String> values(String attributeName) {
        return attributes.readValues(attributeName, this);
    }

    final void initialize(MethodAttributes attributes, ResourcePolicy policy) {
        this.attributes = attributes;
        this.policy = policy;
    }

    /** Returns the policy that was active when the call started. */
    final ResourcePolicy getPolicy() {
        return policy;
    }

    final Isolation getIsolation() {
        return isolation;
    }

    final void setIsolation(Isolation isolation) {
        this.isolation = isolation;
    }

    /**
     * Returns the current attempt's permit or rejection. It is null before admission and if admission threw. An
     * asynchronous attempt passes a rejection to its listener instead.
     */
    final @Nullable Decision getDecision() {
        return decision;
    }

    final void setDecision(@Nullable Decision decision) {
        this.decision = decision;
        permitTransferred = false;
    }

    /** Records that work on a pool finishes the permit of the current synchronous attempt. */
    final void markPermitTransferred() {
        permitTransferred = true;
    }

    final boolean isPermitTransferred() {
        return permitTransferred;
    }
}
