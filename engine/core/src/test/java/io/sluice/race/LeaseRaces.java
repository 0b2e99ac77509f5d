package io.sluice.race;

import static io.sluice.model.Calls.countAdmitted;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.model.TestRules;

/** Races on a lease, which admits calls without a lock. */
public final class LeaseRaces {
    private static final Rules ONE_SLOT = TestRules.parseRules("r.resource=r,other", "r.concurrency=1");
    private static final Rules THREE_SLOTS = TestRules.parseRules("r.concurrency=3");

    private LeaseRaces() {}

    /** One thread leases and uses the only slot while another guard revokes the lease. One call gets the slot. */
    public static class LeasedSlotVersusRevocation extends Race {
        private int firstAdmittedCount;
        private int secondAdmittedCount;

        public LeasedSlotVersusRevocation() {
            super(ONE_SLOT);
            countAdmitted(guard, Call.EMPTY, CALLS_BEFORE_LEASE);
            sluice.guard("other");
        }

        @Override
        void runFirstThread() {
            countAdmitted(guard, Call.EMPTY, 1);
            firstAdmittedCount = acquirePermits(1);
        }

        @Override
        void runSecondThread() {
            secondAdmittedCount = sluice.guard("other").tryEnter() instanceof Permit ? 1 : 0;
        }

        @Override
        void assertInvariants() {
            assertCount(1, firstAdmittedCount + secondAdmittedCount + acquirePermits(1), "calls in flight");
        }
    }

    /** An outstanding lease must not cause a rejection. */
    public static class LeaseVersusLockedAdmission extends Race {
        public LeaseVersusLockedAdmission() {
            super(THREE_SLOTS);
            countAdmitted(guard, Call.EMPTY, CALLS_BEFORE_LEASE + 1);
        }

        @Override
        void runFirstThread() {
            assertCount(1, countAdmitted(guard, Call.EMPTY, 1), "calls admitted");
            assertCount(1, acquirePermits(1), "calls admitted");
        }

        @Override
        void runSecondThread() {
            assertCount(2, acquirePermits(2), "calls admitted");
        }

        @Override
        void assertInvariants() {
            assertCount(0, acquirePermits(1), "calls admitted above the limit");
        }
    }

    /** Leased calls count against the rate that a reload activates. */
    public static class LeaseVersusReload extends Race {
        private static final Rules HIGH_RATE = TestRules.parseRules("r.rate=1000000/s");
        private static final Rules LOW_RATE = TestRules.parseRules("r.rate=" + (CALLS_BEFORE_LEASE + 4) + "/s");

        public LeaseVersusReload() {
            super(HIGH_RATE);
            countAdmitted(guard, Call.EMPTY, CALLS_BEFORE_LEASE);
        }

        @Override
        void runFirstThread() {
            assertCount(2, acquirePermits(2), "calls admitted");
        }

        @Override
        void runSecondThread() {
            sluice.load(LOW_RATE);
            assertCount(1, acquirePermits(1), "calls admitted");
        }

        @Override
        void assertInvariants() {
            assertCount(1, acquirePermits(2), "remaining calls admitted");
            assertCount(CALLS_BEFORE_LEASE + 4, guard.stats().admitted(), "calls counted");
        }
    }

    /** Reading the statistics closes leases, and must not lose a call. */
    public static class LeaseVersusStatsSnapshot extends Race {
        public LeaseVersusStatsSnapshot() {
            super(THREE_SLOTS);
            countAdmitted(guard, Call.EMPTY, CALLS_BEFORE_LEASE);
        }

        @Override
        void runFirstThread() {
            countAdmitted(guard, Call.EMPTY, 3);
        }

        @Override
        void runSecondThread() {
            long inFlight = guard.stats().inFlight();
            assertCount(Math.clamp(inFlight, 0, 1), inFlight, "calls in flight");
        }

        @Override
        void assertInvariants() {
            assertCount(CALLS_BEFORE_LEASE + 3, guard.stats().admitted(), "calls counted");
            assertCount(0, guard.stats().inFlight(), "calls in flight");
        }
    }

    /** Two threads finish one leased permit, which must release exactly one slot. */
    public static class SuccessVersusSuccess extends Race {
        final Permit permit;

        public SuccessVersusSuccess() {
            super(THREE_SLOTS);
            acquirePermits(1);
            countAdmitted(guard, Call.EMPTY, CALLS_BEFORE_LEASE + 1);
            permit = guard.enter();
        }

        @Override
        void runFirstThread() {
            permit.success();
        }

        @Override
        void runSecondThread() {
            permit.success();
        }

        @Override
        void assertInvariants() {
            assertCount(1, guard.stats().inFlight(), "calls in flight");
            assertCount(2, acquirePermits(3), "free slots");
        }
    }

    public static class SuccessVersusFailure extends SuccessVersusSuccess {
        @Override
        void runSecondThread() {
            permit.failure(new Exception());
        }
    }

    public static class IgnoreVersusFailure extends SuccessVersusFailure {
        @Override
        void runFirstThread() {
            permit.ignore();
        }
    }
}
