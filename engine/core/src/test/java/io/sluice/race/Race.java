package io.sluice.race;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;

/** The actions of two threads on the resource {@code r}, with a frozen clock. The constructor is the setup. */
public abstract class Race {
    /** The number of consecutive calls after which a thread's next call creates a lease. */
    static final int CALLS_BEFORE_LEASE = 127;

    final Sluice sluice;
    final Guard guard;
    private RuntimeException failure;

    Race(Rules rules) {
        sluice = Sluice.builder().rules(rules).ticker(() -> 0).build();
        guard = sluice.guard("r");
    }

    abstract void runFirstThread();

    abstract void runSecondThread();

    /** Asserts what must hold after both threads have finished, under every interleaving. */
    abstract void assertInvariants();

    @Operation(nonParallelGroup = "first")
    public void runFirstOperation() {
        runRecordingFailure(this::runFirstThread);
    }

    @Operation(nonParallelGroup = "second")
    public void runSecondOperation() {
        runRecordingFailure(this::runSecondThread);
    }

    @Validate
    public void validate() {
        if (failure != null) {
            throw failure;
        }
        assertInvariants();
    }

    /** Makes calls that stay in flight, and returns how many were admitted. */
    int acquirePermits(Call call, int callCount) {
        int admitted = 0;
        for (int i = 0; i < callCount; i++) {
            admitted += guard.tryEnter(call) instanceof Permit ? 1 : 0;
        }
        return admitted;
    }

    int acquirePermits(int callCount) {
        return acquirePermits(Call.EMPTY, callCount);
    }

    /** Avoids AssertJ, because Lincheck would instrument all of it. */
    static void assertCount(long expected, long actual, String description) {
        if (expected != actual) {
            throw new IllegalStateException(description + ": expected " + expected + " but was " + actual);
        }
    }

    /** Saves an exception for validation, because Lincheck would treat it as the operation's result. */
    void runRecordingFailure(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            failure = e;
        }
    }
}
