package io.sluice.runtime.invocation;

import io.sluice.Permit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The permit of work that can outlive its timeout. The end of the work and the timeout race to <em>decide</em> the
 * attempt, so that the recorded outcome is the one that the caller receives.
 */
final class PendingPermit {
    private static final AtomicIntegerFieldUpdater<PendingPermit> DECIDED =
            AtomicIntegerFieldUpdater.newUpdater(PendingPermit.class, "decided");

    private final Permit permit;
    private final MethodOutcomeClassifier classifier;
    private volatile int decided;

    PendingPermit(Permit permit, MethodOutcomeClassifier classifier) {
        this.permit = permit;
        this.classifier = classifier;
    }

    boolean isDecided() {
        return decided != 0;
    }

    /** Records a timeout and returns true, unless the work has ended. The concurrency slot stays in use. */
    boolean tryTimeOut() {
        if (!DECIDED.compareAndSet(this, 0, 1)) {
            return false;
        }
        permit.timedOut();
        return true;
    }

    /** Finishes the permit at the end of the work, and returns whether the work ended before its timeout. */
    boolean finish(@Nullable Object result, @Nullable Throwable failure) {
        boolean beforeTimeout = DECIDED.compareAndSet(this, 0, 1);
        try {
            if (!beforeTimeout) {
                // tryTimeOut may have won the race, but not yet have recorded the timeout.
                permit.timedOut();
            }
        } finally {
            classifier.finishPermit(permit, result, failure);
        }
        return beforeTimeout;
    }

    /** Finishes the permit of work that never started. */
    void ignore() {
        permit.ignore();
    }
}
