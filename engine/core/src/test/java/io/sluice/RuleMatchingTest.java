package io.sluice;

import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.model.Calls;
import io.sluice.rule.Rule;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RuleMatchingTest {
    @Test
    void rule_allWhenAndNoUnlessConditionsMatch_applies() {
        try (EngineFixture fixture = new EngineFixture(
                "r.rate=0/s", "r.when=principal is a*, ip is 10.0.0.0/8", "r.unless=principal is admin")) {
            fixture.countAdmitted(2000);
            assertThat(fixture.countAdmitted(createUserCall("ann").and("ip", "10.1.1.1"), 1))
                    .isZero();
            assertThat(fixture.countAdmitted(createUserCall("ann"), 1)).isOne();
            assertThat(fixture.countAdmitted(createUserCall("admin").and("ip", "10.1.1.1"), 1))
                    .isOne();
            assertThat(fixture.guard.getMatchingRules(createUserCall("ann"))).isEmpty();
            assertThat(fixture.guard.getMatchingRules(createUserCall("ann").and("ip", "10.1.1.1")))
                    .map(Rule::id)
                    .containsExactly("r");
        }
    }

    @Test
    void denial_withManualRejection_takesPrecedenceAndConsumesNothing() {
        try (EngineFixture fixture = new EngineFixture(
                "a.resource=r",
                "a.refuse=100%",
                "a.unless=caller is shop",
                "r.allow=caller is shop|till",
                "r.deny=ip is 192.0.2.0/24",
                "r.rate=1/h")) {
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.DENIED);
            assertThat(Calls.assertRejection(fixture.guard.tryEnter(Call.of("caller", "till")))
                            .reason())
                    .isEqualTo(Reason.MANUAL);
            assertThat(fixture.countAdmitted(Call.of("caller", "shop").and("ip", "192.0.2.9"), 1))
                    .isZero();
            assertThat(fixture.countAdmitted(Call.of("caller", "shop"), 2)).isOne();
            assertThat(fixture.guard.stats().refused(Reason.DENIED)).isEqualTo(2);
        }
    }

    @Test
    void caller_configured_resolvesToThatAttribute() {
        try (EngineFixture fixture =
                new EngineFixture("sluice.caller=header:App", "r.deny=caller is old", "r.per=caller", "r.rate=1/h")) {
            assertThat(fixture.countAdmitted(Call.of("header:App", "old"), 1)).isZero();
            assertThat(fixture.countAdmitted(Call.of("header:App", "a"), 2)
                            + fixture.countAdmitted(Call.of("caller", "a"), 2))
                    .isOne();
        }
    }

    @Test
    void caller_changedByReload_dropsKeys() {
        try (EngineFixture fixture = new EngineFixture("sluice.caller=header:Api-Key", "r.per=caller", "r.rate=1/h")) {
            assertThat(fixture.countAdmitted(Call.of("header:Api-Key", "secret"), 1))
                    .isOne();
            fixture.loadRules("sluice.caller=principal", "r.per=caller", "r.rate=1/h");
            assertThat(fixture.sluice.monitor().getTopKeys("r", 9)).isEmpty();
        }
    }

    @Test
    void condition_multiValuedAttribute_checksEveryValue() {
        Call multiValueCall = new Call() {
            @Override
            public String value(String attribute) {
                return "inner";
            }

            @Override
            public List<String> values(String attribute) {
                return List.of("inner", "outer");
            }
        };
        try (EngineFixture fixture = new EngineFixture("r.deny=via is outer")) {
            assertThat(fixture.countAdmitted(multiValueCall.and("ip", "192.0.2.1"), 1))
                    .isZero();
        }
    }

    @Test
    void attribute_throws_failsCallAndConsumesNothing() {
        Call throwingCall = _ -> {
            throw new IllegalStateException();
        };
        try (EngineFixture fixture = new EngineFixture("a.resource=r", "a.rate=1/h", "r.rate=9/h", "r.per=principal")) {
            assertThatThrownBy(() -> fixture.guard.tryEnter(throwingCall)).isInstanceOf(IllegalStateException.class);
            assertThat(fixture.guard.enterAsync(throwingCall)).isCompletedExceptionally();
            fixture.assertAdmitted();
        }
    }

    @Test
    void manualRejection_withPercentage_rejectsExactFraction() {
        try (EngineFixture fixture = new EngineFixture("r.refuse=30%")) {
            assertThat(fixture.countAdmitted(1000)).isEqualTo(700);
        }
    }

    @Test
    void manualRejection_percentageRaised_keepsRejectingSameKeys() {
        try (EngineFixture fixture = new EngineFixture("r.refuse=30%", "r.per=principal")) {
            List<Integer> rejectedUsers = findRejectedUsers(fixture);
            assertThat(rejectedUsers).hasSizeBetween(2850, 3150).isEqualTo(findRejectedUsers(fixture));
            fixture.loadRules("r.refuse=60%", "r.per=principal");
            assertThat(Set.copyOf(findRejectedUsers(fixture)).containsAll(rejectedUsers))
                    .isTrue();
        }
    }

    private static List<Integer> findRejectedUsers(EngineFixture fixture) {
        return IntStream.range(0, 10_000)
                .filter(i -> fixture.countAdmitted(createUserCall("u" + i), 1) == 0)
                .boxed()
                .toList();
    }

    @Test
    void yieldTo_otherResourceAtRate_rejects() {
        try (EngineFixture fixture = new EngineFixture("r.yield-to=orders", "r.rate=3/s")) {
            Guard orders = fixture.sluice.guard("orders");
            Calls.countAdmitted(orders, Call.EMPTY, 2);
            assertThat(fixture.countAdmitted(500)).isEqualTo(500);
            fixture.advanceMillis(400);
            assertThat(Calls.countAdmitted(orders, Call.EMPTY, 9000)).isEqualTo(9000);
            assertThat(fixture.assertRejected().retryAfter()).hasSeconds(1);
            fixture.advanceMillis(1000);
            fixture.assertAdmitted();
        }
    }

    @Test
    void yieldTo_otherResourceAtConcurrency_waits() {
        try (EngineFixture fixture = new EngineFixture("r.yield-to=orders", "r.concurrency=1", "r.max-wait=forever")) {
            Guard orders = fixture.sluice.guard("orders");
            Calls.countAdmitted(orders, Call.EMPTY, 1000);
            List<Permit> inFlightPermits = List.of(orders.enter(), orders.enter());
            var waiters = List.of(fixture.guard.enterAsync(), fixture.guard.enterAsync());
            assertThat(fixture.guard.stats().waiting()).isEqualTo(2);
            orders.enter().success();
            inFlightPermits.forEach(Permit::success);
            assertThat(waiters).allMatch(waiter -> waiter.join() != null);
        }
    }

    @Test
    void pool_inRuleWithYieldTo_limitsOwnCalls() {
        try (EngineFixture fixture =
                new EngineFixture("r.yield-to=orders", "r.concurrency=9", "r.pool=1", "r.max-waiting=1")) {
            fixture.assertAdmitted();
            fixture.assertAdmitted();
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.CONCURRENCY);
        }
    }
}
