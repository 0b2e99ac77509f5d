package io.sluice.benchmarks.peers;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The workloads of the comparisons. The constants are JMH parameter values, which stay stable across releases. */
@SuppressWarnings("ImmutableEnumChecker") // Rate is a record of immutable values.
public enum Case {
    RATE(Table.BASIC, "rate, admitted", Rate.UNREACHABLE, KeyPattern.NONE, Decisions.ADMITTED),
    REJECTED(Table.BASIC, "rate, rejected", Rate.perHour(1), KeyPattern.NONE, Decisions.REJECTED),
    CONCURRENCY(Table.BASIC, "concurrency", Limits.CONCURRENCY, KeyPattern.NONE),
    BREAKER(Table.BASIC, "breaker", Limits.BREAKER, KeyPattern.NONE),
    ALL(Table.BASIC, "all three", Limits.ALL_THREE, KeyPattern.NONE),

    KEYS_ADMITTED(Table.APPLICATION, "8,192 keys at `20000/s`, admitted", Limits.RATE, KeyPattern.UNIFORM),
    KEYS_REJECTED(
            Table.APPLICATION,
            "8,192 keys at `5/h`, rejected",
            Rate.perHour(5),
            KeyPattern.UNIFORM,
            Decisions.REJECTED),
    NEW_KEYS(
            Table.APPLICATION,
            "a new key for each call, 100,000 kept",
            new Rate(5, Duration.ofMinutes(1)),
            KeyPattern.NEW,
            Decisions.ADMITTED),
    DAILY_WINDOW(
            Table.APPLICATION,
            "a daily fixed window",
            new Rate(2_000_000_000, Duration.ofDays(1), true),
            KeyPattern.NONE,
            Decisions.ADMITTED),
    AUTO(Table.APPLICATION, "`concurrency=auto`", Limits.ADAPTIVE_CONCURRENCY, KeyPattern.NONE),

    NEAR_EXHAUSTION(
            Table.KEYS,
            "`5/20ms`, near exhaustion",
            new Rate(5, Duration.ofMillis(20)),
            KeyPattern.UNIFORM,
            Decisions.MIXED),
    ZIPF(Table.KEYS, "a Zipf distribution at `1000/s`", Rate.perSecond(1000), KeyPattern.ZIPF, Decisions.MIXED),
    FRESH_STRINGS(Table.KEYS, "a new `String` instance for each call", Limits.RATE, KeyPattern.FRESH_STRINGS),
    UUIDS(Table.KEYS, "UUID keys", Limits.RATE, KeyPattern.UUIDS),
    /** Sluice parses each address to group it by /64. The peers use the text as it is. */
    IPV6(Table.KEYS, "IPv6 addresses with `per=ip`", Limits.RATE, KeyPattern.IPV6),
    TWO_KEYED_RULES(Table.KEYS, "two keyed rules", Limits.TWO_KEYED_RATES, KeyPattern.UNIFORM),
    KEYED_AND_UNKEYED(Table.KEYS, "a keyed and an unkeyed rule", Limits.KEYED_AND_UNKEYED_RATES, KeyPattern.UNIFORM),
    KEYED_CONCURRENCY(Table.KEYS, "`per` with concurrency", Limits.CONCURRENCY, KeyPattern.UNIFORM),
    KEYED_BREAKER(Table.KEYS, "`per` with a breaker", Limits.BREAKER, KeyPattern.UNIFORM),
    TEN_KEYS(Table.KEYS, "10 keys at `1000000000/s`", Rate.UNREACHABLE, KeyPattern.TEN, Decisions.ADMITTED),
    /** The period is long so that no key expires during the measurement. */
    MILLION_KEYS(Table.KEYS, "1,000,000 keys at `100/h`", Rate.perHour(100), KeyPattern.MILLION, Decisions.ADMITTED),
    TEN_MILLION_KEYS(
            Table.KEYS, "10,000,000 keys at `100/h`", Rate.perHour(100), KeyPattern.TEN_MILLION, Decisions.ADMITTED);

    static final int MAX_CONCURRENCY = 100;

    /** The table that reports a case. Each has its own geometric mean. */
    public enum Table {
        /** The basic limits, without keys. */
        BASIC,
        /** The rules that applications typically write: keyed rates, quotas and adaptive concurrency. */
        APPLICATION,
        /** Other key distributions and combinations of keyed rules. */
        KEYS
    }

    /** The decisions that a case expects. */
    public enum Decisions {
        ADMITTED,
        REJECTED,
        MIXED;

        /** Classifies a run, ignoring a decision that fewer than 1% of its calls received. */
        static Decisions classifyCounts(long admittedCount, long rejectedCount) {
            long tolerance = (admittedCount + rejectedCount) / 100;
            if (rejectedCount <= tolerance) {
                return ADMITTED;
            }
            return admittedCount <= tolerance ? REJECTED : MIXED;
        }
    }

    /** The limits that a call passes. */
    enum Limits {
        RATE,
        CONCURRENCY,
        BREAKER,
        ALL_THREE,
        ADAPTIVE_CONCURRENCY,
        TWO_KEYED_RATES,
        KEYED_AND_UNKEYED_RATES
    }

    public final Table table;
    public final String title;
    public final Decisions expectedDecisions;
    final Limits limits;
    final Rate rate;
    final KeyPattern keyPattern;

    /** Defines a case that admits every call. */
    Case(Table table, String title, Limits limits, KeyPattern keyPattern) {
        this(
                table,
                title,
                limits,
                keyPattern == KeyPattern.NONE ? Rate.UNREACHABLE : Rate.HIGH_PER_KEY,
                keyPattern,
                Decisions.ADMITTED);
    }

    /** Defines a case with one rate. */
    Case(Table table, String title, Rate rate, KeyPattern keyPattern, Decisions expectedDecisions) {
        this(table, title, Limits.RATE, rate, keyPattern, expectedDecisions);
    }

    Case(Table table, String title, Limits limits, Rate rate, KeyPattern keyPattern, Decisions expectedDecisions) {
        this.table = table;
        this.title = title;
        this.limits = limits;
        this.rate = rate;
        this.keyPattern = keyPattern;
        this.expectedDecisions = expectedDecisions;
    }

    public static Case[] findByTables(Table... tables) {
        return Stream.of(values())
                .filter(workload -> List.of(tables).contains(workload.table))
                .toArray(Case[]::new);
    }

    /** Returns whether {@code library} is measured. {@link Table#KEYS} has only the two best-suited peers of each case. */
    public boolean hasLibrary(Library library) {
        if (limits == Limits.ADAPTIVE_CONCURRENCY) {
            return library == Library.SLUICE || library == Library.NETFLIX || library == Library.NETFLIX_WINDOWED;
        }
        boolean hasOnlyRates = limits != Limits.CONCURRENCY && limits != Limits.BREAKER && limits != Limits.ALL_THREE;
        return switch (library) {
            case SLUICE, FAILSAFE -> true;
            // Its per-key module is not published at this version, and it has no daily window.
            case SENTINEL -> table == Table.BASIC;
            case RESILIENCE4J -> table != Table.KEYS || !hasOnlyRates;
            case BUCKET4J -> hasOnlyRates;
            case GUAVA -> table != Table.KEYS && hasOnlyRates && !rate.isFixedWindow();
            case SMALLRYE -> table != Table.KEYS;
            case NETFLIX, NETFLIX_WINDOWED -> false;
        };
    }
}
