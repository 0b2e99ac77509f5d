package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import io.sluice.model.NaiveRule;
import io.sluice.model.NaiveRule.Feature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Generates random rules, calls, outcomes, reloads and clock jumps, and compares every decision with the naive model. */
final class SimulationScenario {
    static final int STEP_COUNT = Integer.getInteger("simulation.steps", 200_000);

    private static final int STEPS_PER_SCENARIO = 500;

    final List<NaiveRule> rules;
    final EngineFixture fixture;
    final int userCount;
    private final Random random;
    private final int reloadsPer200Steps;
    private final List<EvictionChecker> evictionCheckers;
    private final List<InFlightCall> inFlightCalls = new ArrayList<>();
    private int step;
    private long admittedCount;
    private long rejectedCount;
    private long failedCount;

    private record InFlightCall(Permit permit, Map<NaiveRule.State, NaiveRule.AdmittedCall> modelCalls) {}

    private SimulationScenario(int seed, Set<Feature> features) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        rules = IntStream.rangeClosed(0, random.nextInt(features.isEmpty() ? 4 : 2))
                .mapToObj(i -> new NaiveRule("rule" + i, random, features))
                .toList();
        userCount = features.contains(Feature.FULL_TABLES) ? 7 : 3;
        reloadsPer200Steps = features.contains(Feature.RATE_EDITS) ? 8 : 4;
        fixture = new EngineFixture(toProperties());
        evictionCheckers = rules.stream()
                .filter(rule -> rule.maxKeys > 0)
                .map(rule -> new EvictionChecker(rule, fixture))
                .toList();
    }

    /** Runs scenarios of {@code stepCount} steps in total, and passes each to {@code finalCheck} after its last step. */
    static void runScenarios(int stepCount, Set<Feature> features, Consumer<SimulationScenario> finalCheck) {
        long admittedCount = 0;
        long rejectedCount = 0;
        for (int seed = 0; seed < stepCount / STEPS_PER_SCENARIO; seed++) {
            SimulationScenario scenario = new SimulationScenario(seed, features);
            try (EngineFixture _ = scenario.fixture) {
                scenario.runSteps();
                finalCheck.accept(scenario);
            } catch (AssertionError e) {
                throw new AssertionError(
                        "Seed " + seed + ", step " + scenario.step + ", rules " + List.of(scenario.toProperties()), e);
            }
            admittedCount += scenario.admittedCount;
            rejectedCount += scenario.rejectedCount;
        }
        assertThat(Math.min(admittedCount, rejectedCount)).isGreaterThan((admittedCount + rejectedCount) / 10);
    }

    Monitor.RuleStats getRuleStats(NaiveRule rule) {
        return fixture.sluice.monitor().getRuleStats(rule.id);
    }

    void makeCall(String resource, String user, int cost) {
        long nowNanos = fixture.ticker.getElapsedNanos();
        Map<String, NaiveRule.State> states = new HashMap<>();
        rules.forEach(rule -> states.compute(rule.id, (_, _) -> rule.findState(resource, user)));
        states.values().forEach(state -> state.recordOverdueCalls(nowNanos));

        Decision decision = fixture.sluice
                .guard(resource)
                .tryEnter(Calls.createUserCall(user).and("header:cost", cost));

        if (decision instanceof Permit permit) {
            assertThat(states.values())
                    .allMatch(state -> state.mayPassRateAndBreaker(nowNanos, cost), "rates and breaker admit the call")
                    .allMatch(NaiveRule.State::hasFreeSlot, "has a free slot");
            Map<NaiveRule.State, NaiveRule.AdmittedCall> modelCalls = new HashMap<>();
            states.values().forEach(state -> modelCalls.put(state, state.admitCall(nowNanos, cost)));
            inFlightCalls.add(new InFlightCall(permit, modelCalls));
            admittedCount++;
        } else {
            Rejection rejection = Calls.assertRejection(decision);
            assertThat(states).containsKey(rejection.rule());
            checkRejection(rejection, states.get(rejection.rule()), states.values(), cost);
            rejectedCount++;
        }
    }

    void finishAllCalls() {
        while (!inFlightCalls.isEmpty()) {
            finishRandomCall();
        }
    }

    private String[] toProperties() {
        return rules.stream().flatMap(rule -> rule.toProperties().stream()).toArray(String[]::new);
    }

    private void runSteps() {
        for (step = 0; step < STEPS_PER_SCENARIO; step++) {
            int randomValue = random.nextInt(200);
            if (randomValue < 100) {
                makeCall(random.nextBoolean() ? "a" : "b", "u" + random.nextInt(userCount), 1 + random.nextInt(3));
            } else if (randomValue < 165) {
                finishRandomCall();
            } else if (randomValue < 199 - reloadsPer200Steps) {
                fixture.ticker.advance(NaiveRule.TICK_NANOS * (1 + random.nextInt(4)));
            } else if (randomValue < 199) {
                rules.forEach(rule -> rule.changeLimits(random, fixture.ticker.getElapsedNanos()));
                fixture.loadRules(toProperties());
            } else {
                fixture.ticker.advance(NaiveRule.TICK_NANOS * random.nextInt(2_000_000));
            }
            evictionCheckers.forEach(EvictionChecker::checkTable);
        }
        Stats statsA = fixture.sluice.guard("a").stats();
        Stats statsB = fixture.sluice.guard("b").stats();
        assertThat(statsA.admitted() + statsB.admitted()).isEqualTo(admittedCount);
        assertThat(statsA.refused() + statsB.refused()).isEqualTo(rejectedCount);
        assertThat(statsA.failed() + statsB.failed()).isEqualTo(failedCount);
        assertThat(statsA.inFlight() + statsB.inFlight()).isEqualTo(inFlightCalls.size());
    }

    private void checkRejection(
            Rejection rejection, NaiveRule.State rejectingState, Collection<NaiveRule.State> states, int cost) {
        long nowNanos = fixture.ticker.getElapsedNanos();
        if (rejection.reason() == Reason.CONCURRENCY) {
            assertThat(rejectingState.hasFreeSlot())
                    .as("free slot at: %s", rejection)
                    .isFalse();
            assertThat(states)
                    .allMatch(state -> state.mayPassRateAndBreaker(nowNanos, cost), "rates and breaker admit the call");
            return;
        }
        long retryNanos = nowNanos + rejection.retryAfter().toNanos();
        assertThat(rejection.reason()).isIn(Reason.RATE, Reason.BREAKER);
        assertThat(rejectingState.mustPassRateAndBreaker(nowNanos, cost))
                .as("model admits the call: %s", rejection)
                .isFalse();
        assertThat(rejectingState.mustPassRateAndBreaker(retryNanos - 1, cost))
                .as("model admits the call before retryAfter: %s", rejection)
                .isFalse();
        if (states.stream().allMatch(NaiveRule.State::hasExactRetryAfter)) {
            assertThat(states)
                    .as("%s", rejection)
                    .allMatch(
                            state -> state.mayPassRateAndBreaker(retryNanos, cost), "admits the call after retryAfter");
        }
        if (rejectingState.passesAfterRefunds(nowNanos, cost)) {
            assertThat(rejection.retryAfter())
                    .as("retryAfter when only calls in flight fill the rate")
                    .isLessThanOrEqualTo(Duration.ofSeconds(1));
        }
    }

    private void finishRandomCall() {
        if (inFlightCalls.isEmpty()) {
            return;
        }
        InFlightCall call = inFlightCalls.remove(random.nextInt(inFlightCalls.size()));
        int randomValue = random.nextInt(10);
        boolean ignored = randomValue == 0;
        boolean failing = randomValue > 7;
        call.permit.finish(ignored ? Outcome.IGNORED : failing ? Outcome.FAILURE : Outcome.SUCCESS);
        call.permit.failure(new Exception());
        failedCount += failing ? 1 : 0;
        call.modelCalls.forEach(
                (state, modelCall) -> state.finishCall(modelCall, fixture.ticker.getElapsedNanos(), ignored, failing));
    }
}
