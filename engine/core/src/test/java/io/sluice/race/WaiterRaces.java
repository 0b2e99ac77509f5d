package io.sluice.race;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.model.TestRules;
import org.jetbrains.lincheck.datastructures.Operation;

/** Races with a call that waits for the only slot. Lincheck reports a lost wake-up as a hang. */
public final class WaiterRaces {
    private static final Rules ONE_SLOT = TestRules.parseRules("r.concurrency=1", "r.max-wait=forever");
    private static final Rules TWO_SLOTS = TestRules.parseRules("r.concurrency=2", "r.max-wait=forever");

    private WaiterRaces() {}

    public static class WaiterVersusRelease extends Race {
        final Permit inFlightPermit;
        boolean admitted;

        public WaiterVersusRelease() {
            super(ONE_SLOT);
            inFlightPermit = guard.enter();
        }

        @Override
        void runFirstThread() {
            admitted = guard.awaitTurn(Call.EMPTY) instanceof Permit;
        }

        @Override
        void runSecondThread() {
            inFlightPermit.success();
        }

        @Override
        void assertInvariants() {
            assertCount(1, admitted ? 1 : 0, "waiters admitted");
            assertCount(0, acquirePermits(1), "calls admitted above the limit");
            assertCount(0, guard.stats().waiting(), "calls waiting");
        }
    }

    public static class WaiterVersusReload extends WaiterVersusRelease {
        @Override
        void runSecondThread() {
            sluice.load(TWO_SLOTS);
        }
    }

    public static class WaiterVersusClose extends WaiterVersusRelease {
        @Override
        void runSecondThread() {
            sluice.close();
        }

        @Override
        void assertInvariants() {
            assertCount(0, admitted ? 1 : 0, "waiters admitted");
            assertCount(0, guard.stats().waiting(), "calls waiting");
        }
    }

    /** A new call must not take the slot between its release and the waiter's admission. */
    public static class WaiterVersusNewCall extends WaiterVersusRelease {
        @Operation(nonParallelGroup = "third")
        public void runThirdOperation() {
            runRecordingFailure(() -> {
                boolean hasWaiter = sluice.monitor().getRuleStats("r").waiting() > 0;
                assertCount(0, hasWaiter ? acquirePermits(1) : 0, "calls that overtook the waiter");
            });
        }
    }
}
