package io.sluice.benchmarks.shapes;

import static io.sluice.benchmarks.peers.SluiceCalls.ALL_THREE;
import static io.sluice.benchmarks.peers.SluiceCalls.completeIfAdmitted;
import static io.sluice.benchmarks.peers.SluiceCalls.createGuard;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.benchmarks.peers.GuardedCall;
import io.sluice.benchmarks.peers.KeyPattern;
import io.sluice.benchmarks.peers.SluiceCalls;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A rule configuration and its call pattern. The constants are JMH parameter values, which stay stable across releases. */
public enum Shape {
    NO_RULES("no rules", ""),
    SMALL("`100/s`, exceeded", "rate=100/s"),
    USED_UP("`1000000/s`, exceeded", "rate=1000000/s"),
    FEW_SLOTS("`concurrency=2`", "concurrency=2"),
    TOKEN_BUCKET("token bucket", "rate=1000000000/s; algorithm=token-bucket"),
    LEAKY_BUCKET("leaky bucket", "rate=1000000000/s; algorithm=leaky-bucket"),
    FIXED_WINDOW("fixed window", "rate=1000000000/s; algorithm=fixed-window"),
    WARM_UP("warm-up", "rate=1000000000/s; warm-up=1min"),
    SLOW_CALLS("a breaker for slow calls", "breaker.slow-ratio=50%; breaker.slow-after=1s"),
    SHADOW("shadow mode, within its limit", "rate=1000000000/s; mode=shadow"),
    SHADOW_FULL("shadow mode, over its limit", "rate=100/s; mode=shadow"),
    LAMBDA("`call` with a lambda, all three", ALL_THREE),
    MIXED("one call site for five different guards", ""),
    WHEN("a rule selected by `when`", "rate=1000000000/s; when=principal is user-*"),
    RULES_10("10 rules", ""),
    RULES_100("100 rules", ""),
    CUSTOMERS_1K("a rule for each of 1,000 customers", ""),
    CUSTOMERS_19K("a rule for each of 19,000 customers", ""),
    DENY_NAMES_1K("`deny`, 1,000 names", ""),
    DENY_NAMES_10K("`deny`, 10,000 names", ""),
    DENY_BLOCKS_1K("`deny`, 1,000 CIDR blocks", ""),
    DENY_BLOCKS_10K("`deny`, 10,000 CIDR blocks", "");

    public final String title;
    private final String rule;

    Shape(String title, String rule) {
        this.title = title;
        this.rule = rule;
    }

    GuardedCall createCall() {
        Guard guard = createGuard(createRules());
        return switch (this) {
            case LAMBDA -> key -> guard.call(() -> !key.isEmpty());
            case MIXED -> createMixedCall();
            case DENY_BLOCKS_1K, DENY_BLOCKS_10K ->
                _ -> completeIfAdmitted(guard.tryEnter(Call.of("ip", "192.0.2.17")));
            default -> key -> completeIfAdmitted(guard.tryEnter(Call.of("principal", key)));
        };
    }

    /** Returns the principals of the calls. With a rule for each customer, each principal matches one rule. */
    String[] createKeys() {
        return IntStream.range(0, this == CUSTOMERS_19K ? 19_000 : 1000)
                .mapToObj(KeyPattern.UNIFORM::createKey)
                .toArray(String[]::new);
    }

    private String[] createRules() {
        return switch (this) {
            case NO_RULES, MIXED -> new String[0];
            case RULES_10, RULES_100 ->
                Stream.generate(() -> "rate=1000000000/s")
                        .limit(this == RULES_10 ? 10 : 100)
                        .toArray(String[]::new);
            case CUSTOMERS_1K, CUSTOMERS_19K ->
                Stream.of(createKeys())
                        .map(key -> "rate=1000000/s; when=principal is " + key)
                        .toArray(String[]::new);
            case DENY_NAMES_1K, DENY_NAMES_10K ->
                createDenyRule("principal", this == DENY_NAMES_1K, i -> "crawler-" + i);
            case DENY_BLOCKS_1K, DENY_BLOCKS_10K ->
                createDenyRule("ip", this == DENY_BLOCKS_1K, i -> "10." + i / 100 + "." + i % 100 * 2 + ".0/24");
            default -> new String[] {rule};
        };
    }

    private static String[] createDenyRule(String attribute, boolean shortList, IntFunction<String> valueFactory) {
        String values = IntStream.range(0, shortList ? 1000 : 10_000)
                .mapToObj(valueFactory)
                .collect(Collectors.joining("|"));
        return new String[] {"deny=" + attribute + " is " + values};
    }

    private static GuardedCall createMixedCall() {
        Guard[] guards = Stream.of(
                        "rate=1000000000/s", "rate=1/h", "concurrency=100", "breaker.error-ratio=50%", ALL_THREE)
                .map(SluiceCalls::createGuard)
                .toArray(Guard[]::new);
        return _ -> completeIfAdmitted(guards[ThreadLocalRandom.current().nextInt(guards.length)].tryEnter());
    }
}
