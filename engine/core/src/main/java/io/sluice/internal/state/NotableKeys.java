package io.sluice.internal.state;

import io.sluice.internal.table.TableEntry;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The few keys of a rule that statistics read one by one. Its methods may be called under a spin lock: the set's bin
 * monitors are held for nanoseconds, by threads that take no other lock.
 */
public final class NotableKeys<T extends TableEntry> {
    private static final int CANDIDATE_COUNT = 32;

    private final Set<T> reservedKeys = ConcurrentHashMap.newKeySet();
    private final AtomicReferenceArray<@Nullable T> candidates = new AtomicReferenceArray<>(CANDIDATE_COUNT);

    /** Passes every key that may have leases or waiters to {@code action}. */
    public void forEachReservedKey(Consumer<T> action) {
        reservedKeys.forEach(action);
    }

    /** Passes the keys that were recently busy or rejected to {@code action}. They may have been removed since. */
    public void forEachCandidate(Consumer<T> action) {
        for (int index = 0; index < CANDIDATE_COUNT; index++) {
            T state = candidates.getAcquire(index);
            if (state != null) {
                action.accept(state);
            }
        }
    }

    /** Makes {@code state} a candidate for the most utilized key, in place of another. */
    @SuppressWarnings("ReferenceEquality")
    public void offerCandidate(T state) {
        int index = (int) state.computeKeyHash() & (CANDIDATE_COUNT - 1);
        if (candidates.getPlain(index) != state) {
            candidates.setRelease(index, state);
        }
    }

    int getReservedKeyCount() {
        return reservedKeys.size();
    }

    void setReserved(T state, boolean reserved) {
        if (reserved) {
            reservedKeys.add(state);
        } else {
            reservedKeys.remove(state);
        }
    }
}
