package io.sluice.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A random rule, as properties for the engine and as a reference model. All its times are multiples of one tick. */
public final class NaiveRule {
    /** Longer than one bucket of a breaker's window and divisible by every generated count, so the model is exact. */
    public static final long TICK_NANOS = 50_000_000;

    private static final long NANOS_PER_SECOND = 1_000_000_000;

    public final String id;
    public final List<String> resources;

    /** 0 if {@code max-keys} is unset. */
    public final int maxKeys;

    private final boolean keyed;
    private final boolean countsFailures;
    private final boolean hasCost;
    private final boolean conditional;
    private final String algorithm;
    private final int burst;
    private final int thresholdPercent;
    private final int minCalls;
    private final int probeCount;
    private final Map<String, State> states = new HashMap<>();

    /** The rates that edits choose from, each with another period; empty if reloads keep the period. */
    private final List<NaiveRate> alternativeRates;

    private List<NaiveRate> rates;
    private boolean paused;
    private long lastEditNanos;
    private long admittedCount;
    private int concurrency;

    /** The model's limiter state for one key. Where the contract allows either decision, "may" and "must" differ. */
    public final class State {
        private final NaiveUsage usage = new NaiveUsage(countsFailures);
        private final NaiveBreaker breaker = new NaiveBreaker(
                thresholdPercent, 6 * TICK_NANOS, 40 * TICK_NANOS, minCalls, 10 * TICK_NANOS, probeCount);
        private int inFlightCount;

        public boolean hasFreeSlot() {
            return concurrency == 0 || inFlightCount < concurrency;
        }

        public void recordOverdueCalls(long nowNanos) {
            breaker.recordOverdueCalls(nowNanos);
        }

        public boolean isInFlight() {
            return inFlightCount > 0;
        }

        public boolean mayPassRateAndBreaker(long nowNanos, int cost) {
            return !paused && usage.mayAdmit(nowNanos, toChargedCost(cost)) && passesBreaker(nowNanos);
        }

        public boolean mustPassRateAndBreaker(long nowNanos, int cost) {
            return !paused && usage.mustAdmit(nowNanos, toChargedCost(cost)) && passesBreaker(nowNanos);
        }

        /** Returns whether the call would pass if every call in flight were refunded. */
        public boolean passesAfterRefunds(long nowNanos, int cost) {
            return countsFailures
                    && !paused
                    && usage.mustAdmitAfterRefunds(nowNanos, toChargedCost(cost))
                    && passesBreaker(nowNanos);
        }

        /** Returns false under a rate of 0 and while a refund is possible, when {@code retryAfter} is only a hint. */
        public boolean hasExactRetryAfter() {
            return !paused && !(countsFailures && isInFlight());
        }

        public boolean mustHaveUsage(long nowNanos) {
            return usage.mustHaveUsage(nowNanos);
        }

        public boolean mayHaveUsage(long nowNanos) {
            return usage.mayHaveUsage(nowNanos);
        }

        public AdmittedCall admitCall(long nowNanos, int cost) {
            inFlightCount++;
            admittedCount++;
            return new AdmittedCall(usage.admitCall(nowNanos, toChargedCost(cost)), breaker.admitCall(nowNanos));
        }

        public void finishCall(AdmittedCall call, long nowNanos, boolean ignored, boolean failed) {
            inFlightCount--;
            usage.finishCall(call.charge, nowNanos, !ignored && !failed);
            breaker.finishCall(call.breakerCall, nowNanos, ignored, failed);
        }

        private boolean passesBreaker(long nowNanos) {
            return !hasBreaker() || breaker.canAdmit(nowNanos);
        }
    }

    /** What one rule recorded for an admitted call. */
    public record AdmittedCall(NaiveUsage.Charge charge, NaiveBreaker.Call breakerCall) {}

    /** Optional behavior of a generated rule. It is modeled for {@code scope=node} only. */
    public enum Feature {
        /** Reloads replace the rate by other periods, lists of rates, a rate of 0 or no rate, and revert it. */
        RATE_EDITS,
        /** {@code counts=failures}, with calls that can outlast their window. */
        REFUNDS,
        /** A {@code max-keys} below the number of users. */
        FULL_TABLES
    }

    public NaiveRule(String id, Random random) {
        this(id, random, Set.of());
    }

    public NaiveRule(String id, Random random, Set<Feature> features) {
        this.id = id;
        resources = List.of(List.of("a"), List.of("b"), List.of("a", "b")).get(random.nextInt(3));
        int limitKindMask = (1 + random.nextInt(7)) | (features.isEmpty() ? 0 : 1);
        if (features.contains(Feature.FULL_TABLES)) {
            // The table is read after every step, which may classify a breaker's calls in flight as slow.
            limitKindMask &= 3;
        }
        int rateCount = (limitKindMask & 1) == 0 ? 0 : generateCount(random);
        concurrency = (limitKindMask & 2) == 0 ? 0 : 1 + random.nextInt(4);
        thresholdPercent = (limitKindMask & 4) == 0 ? 0 : List.of(30, 50, 100).get(random.nextInt(3));
        keyed = random.nextInt(3) == 0 || (!features.isEmpty() && random.nextInt(4) > 0);
        conditional = random.nextInt(4) == 0;
        hasCost = rateCount > 0 && random.nextInt(3) == 0;
        algorithm = NaiveRate.ALGORITHMS.get(random.nextInt(4));
        int periodSeconds = 1 + random.nextInt(3);
        boolean editsRates = features.contains(Feature.RATE_EDITS);
        burst = algorithm.equals("token-bucket") && !editsRates && random.nextBoolean() ? 3 + random.nextInt(9) : 0;
        minCalls = 1 + random.nextInt(6);
        probeCount = 1 + random.nextInt(3);
        // Only a sliding window can attribute a refund to its call after an edit.
        countsFailures = features.contains(Feature.REFUNDS) && (!editsRates || algorithm.equals("sliding-window"));
        maxKeys = keyed && features.contains(Feature.FULL_TABLES) ? 2 + random.nextInt(4) : 0;
        alternativeRates = editsRates
                ? IntStream.of(1, 2, 3, 10)
                        .mapToObj(seconds -> createRate(generateCount(random), seconds * NANOS_PER_SECOND))
                        .toList()
                : List.of();
        if (editsRates) {
            rates = List.of(alternativeRates.get(periodSeconds));
        } else {
            rates = rateCount == 0 ? List.of() : List.of(createRate(rateCount, periodSeconds * NANOS_PER_SECOND));
        }
    }

    /** Returns the state for a call by {@code user} on {@code resource}, or null if the rule does not match it. */
    public State findState(String resource, String user) {
        boolean matches = resources.contains(resource) && !(conditional && user.equals("u0"));
        if (!matches) {
            return null;
        }
        State state = states.computeIfAbsent(keyed ? user : "", _ -> new State());
        state.usage.applyRates(rates, lastEditNanos);
        return state;
    }

    /** Returns the modifiable map of states by key. Removing an entry models an eviction. */
    public Map<String, State> getStates() {
        return states;
    }

    public long getAdmittedCount() {
        return admittedCount;
    }

    public long countInFlight() {
        return states.values().stream().mapToLong(state -> state.inFlightCount).sum();
    }

    public boolean hasBreaker() {
        return thresholdPercent > 0;
    }

    /** Randomly changes the limits whose state after a reload is documented exactly. */
    public void changeLimits(Random random, long nowNanos) {
        concurrency = concurrency == 0 ? 0 : 1 + random.nextInt(4);
        lastEditNanos = nowNanos;
        if (!alternativeRates.isEmpty()) {
            editRates(random);
            states.values().forEach(state -> state.usage.recordEdit(nowNanos));
        } else if (!rates.isEmpty() && algorithm.endsWith("window")) {
            rates = List.of(createRate(generateCount(random), rates.getFirst().periodNanos()));
        }
    }

    public List<String> toProperties() {
        List<String> properties = new ArrayList<>(List.of("resource=" + String.join(",", resources)));
        if (paused || !rates.isEmpty()) {
            properties.addAll(List.of("rate=" + formatRates(), "algorithm=" + algorithm));
            properties.add("counts=" + (countsFailures ? "failures" : ""));
            properties.addAll(List.of("burst=" + (burst > 0 ? burst : ""), "cost=" + (hasCost ? "header:cost" : "")));
        }
        if (thresholdPercent > 0) {
            properties.addAll(List.of(
                    "breaker.error-ratio=" + thresholdPercent + "%",
                    "breaker.slow-ratio=" + thresholdPercent + "%",
                    "breaker.slow-after=300ms",
                    "breaker.window=2s",
                    "breaker.min-calls=" + minCalls,
                    "breaker.open-for=500ms",
                    "breaker.probes=" + probeCount));
        }
        properties.add("concurrency=" + (concurrency > 0 ? concurrency : ""));
        properties.add("max-keys=" + (maxKeys > 0 ? maxKeys : ""));
        properties.add("per=" + (keyed ? "principal" : ""));
        properties.add("unless=" + (conditional ? "principal is u0" : ""));
        return properties.stream().map(property -> id + "." + property).toList();
    }

    private void editRates(Random random) {
        int editKind = random.nextInt(10);
        int index = random.nextInt(alternativeRates.size());
        // A rule needs a limit, and cost and counts need a rate.
        boolean removesRate = editKind == 1 && (concurrency > 0 || hasBreaker()) && !hasCost && !countsFailures;
        paused = editKind == 0;
        if (paused || removesRate) {
            rates = List.of();
        } else {
            rates = alternativeRates.subList(editKind > 7 ? Math.max(0, index - 1) : index, index + 1);
        }
    }

    private String formatRates() {
        return paused
                ? "0/s"
                : rates.stream()
                        .map(rate -> rate.count() + "/" + rate.periodNanos() / NANOS_PER_SECOND + "s")
                        .collect(Collectors.joining(", "));
    }

    private int toChargedCost(int cost) {
        return hasCost ? cost : 1;
    }

    private NaiveRate createRate(int count, long periodNanos) {
        return new NaiveRate(algorithm, count, periodNanos, burst);
    }

    private static int generateCount(Random random) {
        return List.of(4, 5, 8, 10, 20).get(random.nextInt(5));
    }
}
