package io.sluice.race;

import static io.sluice.model.Calls.countAdmitted;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.model.Calls;
import io.sluice.model.TestRules;

/** Races between a decision and a change to its limiter state: a release, a reload or an eviction. */
public final class LimiterStateRaces {
    private static final Call FIRST_USER = Calls.createUserCall("ann");
    private static final Call SECOND_USER = Calls.createUserCall("bob");

    private LimiterStateRaces() {}

    /** A cached rejection must end when the slot that caused it is released. */
    public static class CachedRejectionVersusRelease extends Race {
        private static final Rules RULES = TestRules.parseRules("r.concurrency=1");
        private final Permit inFlightPermit;
        private int firstAdmittedCount;
        private int secondAdmittedCount;

        public CachedRejectionVersusRelease() {
            super(RULES);
            inFlightPermit = guard.enter();
        }

        @Override
        void runFirstThread() {
            firstAdmittedCount = acquirePermits(2);
        }

        @Override
        void runSecondThread() {
            inFlightPermit.success();
            secondAdmittedCount = acquirePermits(1);
        }

        @Override
        void assertInvariants() {
            assertCount(1, firstAdmittedCount + secondAdmittedCount, "calls admitted");
            assertCount(2, guard.stats().refused(), "rejections counted");
        }
    }

    /** Both rule sets reject the call, and only a mixture of them would admit it. */
    public static class AdmissionVersusReload extends Race {
        private static final Rules BEFORE =
                TestRules.parseRules("a.resource=r", "a.rate=1/s", "b.resource=r", "b.rate=9/s");
        private static final Rules AFTER =
                TestRules.parseRules("a.resource=r", "a.rate=9/s", "b.resource=r", "b.rate=1/s");
        private int admitted;

        public AdmissionVersusReload() {
            super(BEFORE);
            acquirePermits(1);
        }

        @Override
        void runFirstThread() {
            admitted = acquirePermits(1);
        }

        @Override
        void runSecondThread() {
            sluice.load(AFTER);
        }

        @Override
        void assertInvariants() {
            assertCount(0, admitted + acquirePermits(1), "calls admitted");
        }
    }

    /** With {@code max-keys=1}, a new key must not evict a key that has a call in flight. */
    public static class AdmissionVersusEviction extends Race {
        private static final Rules RULES = TestRules.parseRules("r.concurrency=1", "r.per=principal", "r.max-keys=1");
        private final int setupAdmittedCount;
        int extraAdmittedCount;
        private int firstAdmittedCount;
        private int secondAdmittedCount;

        public AdmissionVersusEviction() {
            this(1);
        }

        AdmissionVersusEviction(int setupCallCount) {
            super(RULES);
            setupAdmittedCount = countAdmitted(guard, FIRST_USER, setupCallCount);
        }

        @Override
        void runFirstThread() {
            firstAdmittedCount = acquirePermits(FIRST_USER, 1);
        }

        @Override
        void runSecondThread() {
            assertCount(1, countAdmitted(guard, SECOND_USER, 1), "calls of the new key admitted");
            secondAdmittedCount = acquirePermits(FIRST_USER, 1);
        }

        @Override
        void assertInvariants() {
            assertCount(1, firstAdmittedCount + secondAdmittedCount + acquirePermits(FIRST_USER, 1), "calls in flight");
            assertCount(
                    setupAdmittedCount + extraAdmittedCount + 2,
                    sluice.monitor().getRuleStats("r").admitted(),
                    "calls counted");
        }
    }

    /** The same for a hot key, which has its own admission path and gets a lease with its next call. */
    public static class HotKeyAdmissionVersusEviction extends AdmissionVersusEviction {
        public HotKeyAdmissionVersusEviction() {
            super(255 + CALLS_BEFORE_LEASE);
        }

        @Override
        void runFirstThread() {
            extraAdmittedCount = countAdmitted(guard, FIRST_USER, 1);
            super.runFirstThread();
        }
    }

    /** Two first calls of a key must share one limiter state. */
    public static class ConcurrentKeyCreation extends Race {
        private static final Rules RULES = TestRules.parseRules("r.rate=1/s", "r.per=principal");
        private int firstAdmittedCount;
        private int secondAdmittedCount;

        public ConcurrentKeyCreation() {
            super(RULES);
        }

        @Override
        void runFirstThread() {
            firstAdmittedCount = acquirePermits(FIRST_USER, 1);
        }

        @Override
        void runSecondThread() {
            secondAdmittedCount = acquirePermits(FIRST_USER, 1);
        }

        @Override
        void assertInvariants() {
            assertCount(1, firstAdmittedCount + secondAdmittedCount, "calls admitted");
        }
    }
}
