package io.sluice.fault;

import java.util.List;
import java.util.stream.Stream;

/** Rules for the resource {@code r}, each set of which takes another path through the engine. */
@SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
public enum RuleMix {
    CONCURRENCY,
    ALL_LIMITS(
            "r.rate=1000000/h",
            "r.breaker.error-count=1000000",
            "r.breaker.slow-after=10s",
            "r.breaker.slow-ratio=100%"),
    /** The breaker changes its state at the first failure. */
    BREAKER_OPENS("b.resource=r", "b.mode=shadow", "b.breaker.error-count=1"),
    LEASED("r.rate=100000000/s"),
    LEASED_AND_TIMED("r.rate=100000000/s", "r.breaker.slow-after=10s", "r.breaker.slow-ratio=100%"),
    KEYED("r.per=principal", "r.rate=100000/h"),
    TWO_KEYED_RULES("r.per=principal", "k.resource=r", "k.per=ip", "k.rate=100000/h", "k.concurrency=3"),
    REFUNDED("f.resource=r", "f.per=principal", "f.rate=100000/h", "f.counts=failures", "f.ban=1min"),
    ADAPTIVE("a.resource=r", "a.concurrency=auto");

    /** The concurrency limit of the rule {@code r}, which every mix has. */
    public static final int SLOT_COUNT = 2;

    private final List<String> properties;

    RuleMix(String... properties) {
        this.properties = List.of(properties);
    }

    boolean isLeased() {
        return this == LEASED || this == LEASED_AND_TIMED;
    }

    String[] createProperties(String maxWait) {
        return Stream.concat(Stream.of("r.concurrency=" + SLOT_COUNT, "r.max-wait=" + maxWait), properties.stream())
                .toArray(String[]::new);
    }
}
