package io.sluice.internal.admission;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.state.LimiterState;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A two-way set-associative cache of resolved paths for the busiest keys of a plan, so that those keys can use leases.
 *
 * <p>An entry is looked up by the limiter state that the call has just found, so the entry of an evicted key is never
 * found again. Every 256th admission of a hot key inserts it, so the keys with the most calls hold most entries.
 */
final class HotKeyPaths {
    private static final int INDEX_BITS = 7;
    private static final int ADMISSIONS_PER_INSERTION = 256;

    /** Null until the first insertion. It is written under this monitor. */
    private volatile @Nullable AtomicReferenceArray<@Nullable Entry> entries;

    @GuardedByLock("this")
    private int replacementCount;

    private record Entry(AdmissionPath template, LimiterState keyedState, AdmissionPath path) {
        boolean matchesKey(AdmissionPath template, LimiterState keyedState) {
            return this.keyedState == keyedState && this.template == template;
        }
    }

    /** Returns the resolved path of {@code keyedState} if its key is hot, and otherwise {@code template}. */
    AdmissionPath selectPath(AdmissionPath template, LimiterState keyedState) {
        if (!keyedState.isHot()) {
            return template;
        }
        AdmissionPath path = findPath(template, keyedState);
        if (path != null) {
            return path;
        }
        return isInsertionDue(keyedState) ? insertPath(template, keyedState) : template;
    }

    void forEachPath(Consumer<AdmissionPath> action) {
        var table = entries;
        for (int i = 0; table != null && i < table.length(); i++) {
            if (table.get(i) instanceof Entry entry) {
                action.accept(entry.path);
            }
        }
    }

    private @Nullable AdmissionPath findPath(AdmissionPath template, LimiterState keyedState) {
        var table = entries;
        if (table == null) {
            return null;
        }
        int index = computeSlotIndex(keyedState);
        Entry first = table.getAcquire(index);
        if (first != null && first.matchesKey(template, keyedState)) {
            return first.path;
        }
        Entry second = table.getAcquire(index ^ 1);
        return second != null && second.matchesKey(template, keyedState) ? second.path : null;
    }

    /** Retires the replaced path first, so that its leased calls are always either reachable from here or counted. */
    private synchronized AdmissionPath insertPath(AdmissionPath template, LimiterState keyedState) {
        var table = entries;
        if (table == null) {
            table = new AtomicReferenceArray<>(1 << INDEX_BITS);
            entries = table;
        }
        int firstIndex = computeSlotIndex(keyedState);
        boolean useSecond =
                table.get(firstIndex) != null && (table.get(firstIndex ^ 1) == null || ++replacementCount % 2 == 0);
        int index = useSecond ? firstIndex ^ 1 : firstIndex;
        if (table.get(index) instanceof Entry replaced
                && replaced.path.findLeasePool() instanceof StripedLeasePool pool) {
            pool.retirePool();
        }
        AdmissionPath path = template.createHotKeyPath(keyedState);
        table.set(index, new Entry(template, keyedState, path));
        return path;
    }

    /** Reads {@code keyedState} without its lock. A stale value only shifts an insertion. */
    private static boolean isInsertionDue(LimiterState keyedState) {
        return keyedState.getAdmittedCount() % ADMISSIONS_PER_INSERTION == ADMISSIONS_PER_INSERTION - 1
                && !keyedState.wasLastCallRejected();
    }

    private static int computeSlotIndex(LimiterState keyedState) {
        return (System.identityHashCode(keyedState) * 0x9E3779B9) >>> (Integer.SIZE - INDEX_BITS);
    }
}
