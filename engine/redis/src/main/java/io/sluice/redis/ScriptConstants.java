package io.sluice.redis;

import static java.util.Map.entry;

import io.sluice.rule.RateConstants;
import io.sluice.spi.PermitResponse.Constraint;
import io.sluice.spi.RateLease;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The constants that the Lua scripts share with Java. */
final class ScriptConstants {
    // The algorithm codes are part of the stored format.
    static final byte SLIDING_WINDOW = 0;
    static final byte TOKEN_BUCKET = 1;
    static final byte LEAKY_BUCKET = 2;
    static final byte FIXED_WINDOW = 3;

    static final byte ON_OUTAGE_ADMIT = 0;
    static final byte ON_OUTAGE_SPLIT = 1;
    static final byte ON_OUTAGE_REJECT = 2;

    /** The code of a constraint is its index in this list. */
    static final List<Constraint> CONSTRAINTS =
            List.of(Constraint.NONE, Constraint.RATE, Constraint.BAN, Constraint.CONCURRENCY);

    /** The delay, in microseconds, of a call that can never be admitted. Lua represents every integer up to it. */
    static final long INFINITE_DELAY = 1L << 53;

    /** The hash field with the version of the console edits. It cannot collide, since no rule id has a colon. */
    static final String EDITS_VERSION_FIELD = ":version";

    /** The size of the header that {@code fast-path.lua} reads from each call. */
    static final int FAST_PATH_HEADER_BYTES = 2 + 4 * Double.BYTES;

    /** How many sequence numbers below a sender's highest are remembered as missing. It covers all requests in flight. */
    private static final int MAX_SKIPPED_REPORTS = 256;

    private static final long NANOS_PER_MICRO = 1000;
    private static final Pattern CONSTANT_NAME = Pattern.compile("\\b[A-Z_]+\\b");
    private static final Map<String, Object> LUA_LITERALS = Map.ofEntries(
            entry("SLIDING_WINDOW", SLIDING_WINDOW),
            entry("TOKEN_BUCKET", TOKEN_BUCKET),
            entry("LEAKY_BUCKET", LEAKY_BUCKET),
            entry("FIXED_WINDOW", FIXED_WINDOW),
            entry("ON_OUTAGE_ADMIT", ON_OUTAGE_ADMIT),
            entry("ON_OUTAGE_SPLIT", ON_OUTAGE_SPLIT),
            entry("CONSTRAINT_NONE", CONSTRAINTS.indexOf(Constraint.NONE)),
            entry("CONSTRAINT_RATE", CONSTRAINTS.indexOf(Constraint.RATE)),
            entry("CONSTRAINT_BAN", CONSTRAINTS.indexOf(Constraint.BAN)),
            entry("CONSTRAINT_CONCURRENCY", CONSTRAINTS.indexOf(Constraint.CONCURRENCY)),
            entry("INFINITE_DELAY", INFINITE_DELAY),
            entry("EDITS_VERSION_FIELD", "'" + EDITS_VERSION_FIELD + "'"),
            entry("UPGRADED_FIELD", "'upgraded'"),
            entry("SHARES_KEY_NAME", "'" + RedisKeys.SHARES_KEY_NAME + "'"),
            entry("BACKUP_KEY_SUFFIX", "'" + RedisKeys.BACKUP_KEY_SUFFIX + "'"),
            // The trailer codes are part of the stored format; see state-codec.lua.
            entry("TRAILER_PLAIN", 0),
            entry("TRAILER_BACKED_UP", 1),
            entry("TRAILER_COMPATIBLE", 2),
            entry("FAST_PATH_HEADER_BYTES", FAST_PATH_HEADER_BYTES),
            entry("MAX_SKIPPED_REPORTS", MAX_SKIPPED_REPORTS),
            entry("SLOT_TTL_MILLIS", SlotRegistry.SLOT_TTL_MILLIS),
            entry("MEMBER_TTL_MILLIS", Heartbeat.MEMBER_TTL_MILLIS),
            entry("SHARES_TTL_MILLIS", Heartbeat.SHARES_TTL_MILLIS),
            entry("LEASE_TTL_MICROS", RateLease.TTL_NANOS / NANOS_PER_MICRO),
            entry("MAX_CATCH_UP_MICROS", RateConstants.MAX_CATCH_UP_NANOS / NANOS_PER_MICRO),
            entry("WARM_UP_COLD_DIVISOR", RateConstants.WARM_UP_COLD_DIVISOR),
            entry("WARM_UP_TRAFFIC_FACTOR", RateConstants.WARM_UP_TRAFFIC_FACTOR),
            entry("WARM_UP_MIN_SAMPLE_CALLS", RateConstants.WARM_UP_MIN_SAMPLE_CALLS),
            entry("WARM_UP_MIN_SAMPLE_MICROS", RateConstants.WARM_UP_MIN_SAMPLE_NANOS / NANOS_PER_MICRO),
            entry("WARM_UP_ROUNDING_MARGIN", RateConstants.WARM_UP_ROUNDING_MARGIN));

    private ScriptConstants() {}

    /**
     * Replaces the name of each shared constant in {@code luaSource} with its value. A Lua variable would cost Redis an
     * upvalue allocation on every run of the script.
     */
    static String inlineConstants(String luaSource) {
        return CONSTANT_NAME
                .matcher(luaSource)
                .replaceAll(name ->
                        LUA_LITERALS.getOrDefault(name.group(), name.group()).toString());
    }
}
