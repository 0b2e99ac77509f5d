package io.sluice.internal.admission;

import io.sluice.internal.concurrent.GuardedByLock;
import org.jspecify.annotations.Nullable;

/** The last rejection on a path without keys. It can be repeated without a lock until a limiter state changes. */
final class RejectionCache {
    private volatile @Nullable Entry entry;

    /** A violation that holds while {@link AdmissionPath#sumStateVersions} returns {@code versionSum}. */
    record Entry(LimitViolation violation, long versionSum) {}

    @Nullable
    Entry findEntry() {
        return entry;
    }

    @GuardedByLock("the path")
    void storeViolation(LimitViolation violation, long versionSum) {
        entry = new Entry(violation, versionSum);
    }

    @GuardedByLock("the path")
    void clearEntry() {
        if (entry != null) {
            entry = null;
        }
    }
}
