package io.sluice.benchmarks.peers;

/** One complete guarded call, from admission to completion, with an empty body. */
@FunctionalInterface
public interface GuardedCall {
    /** Makes the call, and returns whether it was admitted. Only keyed workloads use {@code key}. */
    boolean tryCall(String key);

    /** Throws if the library's state after a run shows that it did not do the work of its case. */
    default void verifyState() {}
}
