package io.sluice;

import java.io.Serial;
import java.io.Serializable;
import java.time.Duration;

/** A rejected call. It has consumed nothing from any rule. */
public final class Rejection implements Decision, Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    private final Reason reason;
    private final String rule;
    private final long retryAfterNanos;

    private Rejection(Reason reason, String rule, long retryAfterNanos) {
        this.reason = reason;
        this.rule = rule;
        this.retryAfterNanos = retryAfterNanos;
    }

    /** Creates a rejection outside a guard, for example to test a handler. */
    public static Rejection of(Reason reason, String rule, Duration retryAfter) {
        return ofNanos(reason, rule, retryAfter.toNanos());
    }

    /** As {@link #of}, with the retry delay in nanoseconds. */
    public static Rejection ofNanos(Reason reason, String rule, long retryAfterNanos) {
        return new Rejection(reason, rule, retryAfterNanos);
    }

    /** Returns the kind of limit that rejected the call. */
    public Reason reason() {
        return reason;
    }

    /** Returns the id of the rule that blocks the call for the longest time. */
    public String rule() {
        return rule;
    }

    /** Returns when a rate or an open breaker admits the call if there is no other traffic. Otherwise it is a hint. */
    public Duration retryAfter() {
        return Duration.ofNanos(retryAfterNanos);
    }

    @Override
    public String toString() {
        return "Rejected by rule '" + rule + "' (" + reason + "); retry after " + retryAfter();
    }
}
