package io.sluice;

import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.model.TestRules;
import io.sluice.rule.Rule;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules and rejections that a guard and its engine report. */
class GuardTest {
    @Test
    void call_workSucceeds_releasesSlot() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1")) {
            assertThat(fixture.guard.call(() -> "first") + fixture.guard.call(() -> "second"))
                    .isEqualTo("firstsecond");
            assertThat(fixture.guard.stats().inFlight()).isZero();
        }
    }

    @Test
    void rules_ofGuard_listsMatchingRulesSortedById() {
        try (EngineFixture fixture = new EngineFixture(
                "z.resource=r",
                "z.rate=1/s",
                "a.resource=r*",
                "a.rate=1/s",
                "a.when=principal is ann",
                "other.rate=1/s",
                "other.yield-to=r")) {
            assertThat(fixture.guard.getRules()).map(Rule::id).containsExactly("a", "z");
            assertThat(fixture.guard.getMatchingRules(createUserCall("ann")))
                    .map(Rule::id)
                    .containsExactly("a", "z");
            assertThat(fixture.guard.getMatchingRules(createUserCall("bob")))
                    .map(Rule::id)
                    .containsExactly("z");
        }
    }

    @Test
    void condition_onResourceAttribute_matchesGuardName() {
        try (EngineFixture fixture = new EngineFixture("r.resource=r*", "r.deny=resource is r2")) {
            fixture.assertAdmitted();
            assertRejection(fixture.sluice.guard("r2").tryEnter());
        }
    }

    @Test
    void conditionalRules_everyCombination_enforcesExactLimits() {
        int ruleCount = 10;
        String[] properties = IntStream.range(0, ruleCount)
                .boxed()
                .flatMap(bit -> Stream.of(".resource=r", ".rate=512/s", ".when=arg:" + bit + " is 1")
                        .map(property -> "bit" + bit + property))
                .toArray(String[]::new);
        try (EngineFixture fixture = new EngineFixture(properties)) {
            for (int round = 0; round < 2; round++) {
                for (int bits = 1; bits < 1 << ruleCount; bits++) {
                    int bitMask = bits;
                    Call call = attribute -> "" + ((bitMask >> Integer.parseInt(attribute.substring(4))) & 1);

                    assertThat(fixture.countAdmitted(call, 1)).isEqualTo(1 - round);
                }
            }
            assertThat(fixture.sluice.monitor().getAllRuleStats()).allMatch(rule -> rule.admitted() == 512);
        }
    }

    @Test
    void rejectionLog_deniedAndManual_recordsZeroAndDefaultRetryAfter() {
        try (EngineFixture fixture = new EngineFixture("r.deny=principal is bot", "r.refuse=100%", "r.per=principal")) {
            fixture.countAdmitted(createUserCall("bot"), 1);
            fixture.countAdmitted(createUserCall("ann"), 1);

            assertThat(fixture.sluice.monitor().getRecentRejections())
                    .map(Monitor.RejectionEvent::key)
                    .containsExactly("ann", "bot");
            assertThat(fixture.sluice.monitor().getRecentRejections())
                    .map(event -> event.rejection().retryAfter())
                    .containsExactly(Duration.ofSeconds(1), Duration.ZERO);
        }
    }

    @Test
    void builderCheck_onBuild_validatesInitialRules() {
        Sluice.Builder builder = Sluice.builder()
                .rules(TestRules.parseRules("r.rate=1/s"))
                .validator(_ -> {
                    throw new IllegalStateException("invalid rules");
                });

        assertThatThrownBy(builder::build).hasMessage("invalid rules");
    }

    @Test
    void monitor_afterOverride_listsOverride() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/s")) {
            fixture.sluice.override("r", Map.of("Rate", "2/s"));

            assertThat(fixture.sluice.monitor().getOverrides()).isEqualTo(Map.of("r", Map.of("rate", "2/s")));
        }
    }

    @Test
    void resetKey_keyWithOpenBreaker_keepsBreakerOpen() {
        try (EngineFixture fixture = new EngineFixture("r.rate=9/s", "r.per=principal", "r.breaker.error-count=1")) {
            fixture.guard.enter(createUserCall("ann")).failure(new Exception());
            fixture.sluice.monitor().resetKey("r", "ann");

            assertThat(assertRejection(fixture.guard.tryEnter(createUserCall("ann")))
                            .reason())
                    .isEqualTo(Reason.BREAKER);
        }
    }

    @Test
    void ban_afterConcurrencyRejection_doesNotStart() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=9/s", "r.per=principal", "r.ban=1h", "r.concurrency=1")) {
            Permit inFlightPermit = fixture.assertAdmitted();
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.CONCURRENCY);
            inFlightPermit.success();

            fixture.assertAdmitted();
        }
    }
}
