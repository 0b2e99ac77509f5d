package io.sluice.benchmarks.peers;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Monitor;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Configures and calls Sluice. A rule is written as a list of properties, such as {@code rate=5/s; burst=9}. */
public final class SluiceCalls {
    /** The resource of every rule. */
    public static final String RESOURCE = "r";

    private static final String CONCURRENCY = "concurrency=" + Case.MAX_CONCURRENCY;
    private static final String BREAKER = "breaker.error-ratio=50%";

    /** A rate, a concurrency limit and a circuit breaker, none of which rejects a call. */
    public static final String ALL_THREE = "rate=1000000000/s; " + CONCURRENCY + "; " + BREAKER;

    private SluiceCalls() {}

    public static Sluice createEngine(Sluice.Builder builder, String... rules) {
        Map<String, String> properties = new HashMap<>();
        for (int i = 0; i < rules.length; i++) {
            String prefix = "sluice.rule.r" + i + ".";
            Stream.of((rules[i] + "; resource=" + RESOURCE).split("; ", -1))
                    .map(property -> property.split("=", 2))
                    .forEach(pair -> properties.put(prefix + pair[0], pair[1]));
        }
        return builder.rules(Rules.parse(properties)).build();
    }

    public static Guard createGuard(String... rules) {
        return createEngine(Sluice.builder(), rules).guard(RESOURCE);
    }

    /** Completes the call successfully if it was admitted, and returns whether it was. */
    public static boolean completeIfAdmitted(Decision decision) {
        if (decision instanceof Permit permit) {
            permit.success();
            return true;
        }
        return false;
    }

    /** Returns the number of tracked keys of all rules. */
    public static long countKeys(Sluice sluice) {
        return sluice.monitor().getAllRuleStats().stream()
                .mapToLong(Monitor.RuleStats::keyCount)
                .sum();
    }

    static GuardedCall createCall(Case workload) {
        Sluice sluice = createEngine(Sluice.builder(), createRules(workload));
        GuardedCall guardedCall = createCall(workload, sluice.guard(RESOURCE));
        return workload.keyPattern == KeyPattern.NONE ? guardedCall : new KeyedCall(guardedCall, sluice, workload);
    }

    private static GuardedCall createCall(Case workload, Guard guard) {
        if (workload.limits == Case.Limits.TWO_KEYED_RATES) {
            return key ->
                    completeIfAdmitted(guard.tryEnter(Call.of("principal", key).and("header:Api-Key", key)));
        }
        return switch (workload.keyPattern) {
            case NONE -> _ -> completeIfAdmitted(guard.tryEnter());
            case IPV6 -> key -> completeIfAdmitted(guard.tryEnter(Call.of("ip", key)));
            default -> key -> completeIfAdmitted(guard.tryEnter(Call.of("principal", key)));
        };
    }

    private static String[] createRules(Case workload) {
        String rate = formatRate(workload.rate);
        String per = switch (workload.keyPattern) {
            case NONE -> "";
            case IPV6 -> "; per=ip";
            case NEW -> "; per=principal; max-keys=" + workload.keyPattern.keyCount;
            default -> "; per=principal";
        };
        return switch (workload.limits) {
            case RATE -> new String[] {rate + per};
            case CONCURRENCY -> new String[] {CONCURRENCY + per};
            case BREAKER -> new String[] {BREAKER + per};
            case ALL_THREE -> new String[] {ALL_THREE + per};
            case ADAPTIVE_CONCURRENCY -> new String[] {"concurrency=auto" + per};
            case TWO_KEYED_RATES -> new String[] {rate + per, rate + "; per=header:Api-Key"};
            case KEYED_AND_UNKEYED_RATES -> new String[] {rate + per, formatRate(Rate.UNREACHABLE)};
        };
    }

    private static String formatRate(Rate rate) {
        return "rate=" + rate.count() + "/" + rate.period().toMillis() + "ms"
                + (rate.isFixedWindow() ? "; algorithm=fixed-window" : "");
    }

    /** Verifies that keys were dropped only if the workload is about eviction. */
    private record KeyedCall(GuardedCall delegate, Sluice sluice, Case workload) implements GuardedCall {
        @Override
        public boolean tryCall(String key) {
            return delegate.tryCall(key);
        }

        @Override
        public void verifyState() {
            long evictedKeyCount = sluice.monitor().getAllRuleStats().stream()
                    .mapToLong(Monitor.RuleStats::evictedKeyCount)
                    .sum();
            if ((evictedKeyCount > 0) != (workload.keyPattern == KeyPattern.NEW)) {
                throw new IllegalStateException(
                        "evictedKeyCount=" + evictedKeyCount + " is unexpected in case " + workload);
            }
        }
    }
}
