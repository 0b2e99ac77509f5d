package io.sluice.internal.admission;

import io.sluice.internal.state.LimiterState;
import org.jspecify.annotations.Nullable;

/** Connects admission to the wait queues, which depend on it. */
@FunctionalInterface
public interface WaiterNotifier {
    /**
     * Evaluates the head waiter of each of {@code states} again. The caller holds no spin lock.
     *
     * @param keyedState takes the place of a null element, so that a release needs no new array
     */
    void notifyWaiters(@Nullable LimiterState[] states, @Nullable LimiterState keyedState);
}
