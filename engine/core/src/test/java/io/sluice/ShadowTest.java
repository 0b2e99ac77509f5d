package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import io.sluice.model.NaiveRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ShadowTest {
    private static long countShadowRejections(Guard guard) {
        assertThat(guard.stats().refused()).isZero();
        return guard.stats().rejections().stream()
                .mapToLong(Stats.RejectionCount::count)
                .sum();
    }

    @Property(tries = 80, seed = "1")
    void shadowRule_randomTraffic_countsSameRejectionsAsEnforcedRule(@ForAll long seed) {
        Random random = new Random(seed);
        NaiveRule rule = new NaiveRule("r", random);
        String[] properties = rule.toProperties().toArray(String[]::new);
        try (EngineFixture enforced = new EngineFixture(properties);
                EngineFixture shadow =
                        new EngineFixture(Stream.concat(Stream.of(properties), Stream.of("r.mode=shadow"))
                                .toArray(String[]::new))) {
            Guard enforcedGuard = enforced.sluice.guard(rule.resources.getFirst());
            Guard shadowGuard = shadow.sluice.guard(rule.resources.getFirst());
            List<List<Decision>> inFlightCalls = new ArrayList<>();
            for (int step = 0; step < 300; step++) {
                Call call = Calls.createUserCall("u" + random.nextInt(3)).and("header:cost", 1 + random.nextInt(3));
                inFlightCalls.add(
                        List.of(enforcedGuard.tryEnter(call), Calls.assertPermit(shadowGuard.tryEnter(call))));
                while (!inFlightCalls.isEmpty() && random.nextInt(5) < 3) {
                    Outcome outcome = random.nextInt(3) == 0 ? Outcome.FAILURE : Outcome.SUCCESS;
                    for (Decision decision : inFlightCalls.remove(random.nextInt(inFlightCalls.size()))) {
                        if (decision instanceof Permit permit) {
                            permit.finish(outcome);
                        }
                    }
                }
                long millis = random.nextInt(120);
                enforced.advanceMillis(millis);
                shadow.advanceMillis(millis);
            }
            assertThat(countShadowRejections(shadowGuard))
                    .isEqualTo(enforcedGuard.stats().refused());
        }
    }

    @Test
    void shadowRule_denyAndManualRejection_onlyCounts() {
        try (EngineFixture fixture = new EngineFixture("r.deny=principal is bot", "r.refuse=50%", "r.mode=shadow")) {
            assertThat(fixture.countAdmitted(Calls.createUserCall("bot"), 3) + fixture.countAdmitted(10))
                    .isEqualTo(13);
            assertThat(fixture.guard.stats().rejections())
                    .containsExactlyInAnyOrder(
                            new Stats.RejectionCount("r", Reason.DENIED, true, 3),
                            new Stats.RejectionCount("r", Reason.MANUAL, true, 5));
        }
    }

    @Test
    void shadowRule_callWouldWait_neitherDelaysNorCountsIt() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=10/s", "r.algorithm=leaky-bucket", "r.max-wait=500ms", "r.mode=shadow")) {
            for (int call = 0; call < 10; call++) {
                assertThat(fixture.guard.enterAsync()).isCompleted();
            }
            assertThat(countShadowRejections(fixture.guard)).isEqualTo(4);
            fixture.advanceMillis(200);
            fixture.countAdmitted(3);
            assertThat(countShadowRejections(fixture.guard)).isEqualTo(5);
        }
    }

    @Test
    void simulatedSlotQueue_full_countsRejections() {
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=2", "r.max-wait=1s", "r.max-waiting=3", "r.mode=shadow")) {
            for (int call = 0; call < 9; call++) {
                fixture.assertAdmitted();
            }
            assertThat(countShadowRejections(fixture.guard)).isEqualTo(4);
        }
    }

    @Test
    void shadowRule_switchedToEnforced_keepsUsage() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/h", "r.mode=shadow")) {
            fixture.countAdmitted(3);
            assertThat(fixture.sluice.monitor().getRecentRejections().getFirst().shadow())
                    .isTrue();
            fixture.loadRules("r.rate=3/h");
            assertThat(fixture.countAdmitted(3)).isOne();
        }
    }

    @Test
    void simulatedRateQueue_full_countsRejectionsAndDrains() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=1/s", "r.max-wait=1h", "r.max-waiting=2", "r.mode=shadow")) {
            fixture.countAdmitted(5);
            assertThat(countShadowRejections(fixture.guard)).isEqualTo(2);
            assertThat(fixture.sluice.monitor().getRuleStats("r").admitted()).isEqualTo(3);
            assertThat(fixture.sluice.monitor().getRuleStats("r").inFlight()).isZero();

            fixture.advanceMillis(1000);
            fixture.countAdmitted(2);
            assertThat(countShadowRejections(fixture.guard)).isEqualTo(3);
        }
    }

    @Test
    void simulatedBan_started_isLoggedWithDurationAndUsage() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/s", "r.per=principal", "r.ban=1h", "r.mode=shadow")) {
            fixture.countAdmitted(2);

            Monitor.RejectionEvent event =
                    fixture.sluice.monitor().getRecentRejections().getFirst();
            assertThat(event.rejection().retryAfter()).hasHours(1);
            assertThat(event.usage().property()).isEqualTo("ban");
        }
    }
}
