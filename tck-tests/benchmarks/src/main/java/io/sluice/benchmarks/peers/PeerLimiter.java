package io.sluice.benchmarks.peers;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One kind of limiter of a peer library.
 *
 * @param factory creates an instance; all instances share their configuration where the library allows it
 * @param call makes one complete call through an instance, and returns whether it was admitted
 */
record PeerLimiter<T>(Supplier<T> factory, Predicate<T> call) {
    /**
     * Creates a call through one instance or, if the workload has keys, through one instance per key in Caffeine.
     *
     * <p>The cache is bounded, as Sluice's table is and as any table with client-chosen keys must be. It has no expiry, which
     * would cost a clock read. Unless the workload is about eviction, the cache stays below half of its bound, where Caffeine
     * does not record reads. It holds the limiters themselves, without a wrapper.
     */
    GuardedCall createCall(KeyPattern keyPattern) {
        if (keyPattern == KeyPattern.NONE) {
            T limiter = factory.get();
            return _ -> call.test(limiter);
        }
        long maxKeys = keyPattern == KeyPattern.NEW ? keyPattern.keyCount : 4L * keyPattern.keyCount;
        LoadingCache<String, T> limiters =
                Caffeine.newBuilder().maximumSize(maxKeys).build(_ -> factory.get());
        return key -> call.test(limiters.get(key));
    }

    /** Creates a call through three limiters. Each has its own call site, so that the compiler inlines all of them. */
    static <A, B, C> GuardedCall composeCall(PeerLimiter<A> first, PeerLimiter<B> second, PeerLimiter<C> third) {
        A firstLimiter = first.factory.get();
        B secondLimiter = second.factory.get();
        C thirdLimiter = third.factory.get();
        return _ -> first.call.test(firstLimiter) && second.call.test(secondLimiter) && third.call.test(thirdLimiter);
    }
}
