package io.sluice.internal.state;

import io.sluice.internal.limit.Limit;
import org.jspecify.annotations.Nullable;

/**
 * The rule version and the limits of a {@link LimiterState}, and the parts that few states need. All keys of a rule share
 * one instance until they need something of their own. It is immutable, so it can be read without the state's lock.
 *
 * @param limits null if the rule has no limits
 * @param reservations null while the state has no lease and no queue
 * @param carriedAdmittedCount the admissions that overflowed the state's own counter
 * @param carriedRejectedCount the same for rejections
 * @param limitBytes the estimated heap size of the limits that the state does not share
 */
record StateBinding(
        BoundRule rule,
        @Nullable Limit limits,
        @Nullable Reservations reservations,
        long carriedAdmittedCount,
        long carriedRejectedCount,
        int limitBytes) {
    private static final int SHALLOW_BYTES = 48;

    /** Returns the binding of a state that has only {@code limits}. */
    static StateBinding of(BoundRule rule, @Nullable Limit limits) {
        return create(rule, limits, null, 0, 0);
    }

    /** Also estimates the size of the limits again. */
    StateBinding withLimits(BoundRule newRule, @Nullable Limit newLimits) {
        return create(newRule, newLimits, reservations, carriedAdmittedCount, carriedRejectedCount);
    }

    StateBinding withReservations(@Nullable Reservations newReservations) {
        return create(rule, limits, newReservations, carriedAdmittedCount, carriedRejectedCount);
    }

    StateBinding withCarriedCounts(long addedAdmitted, long addedRejected) {
        return create(
                rule, limits, reservations, carriedAdmittedCount + addedAdmitted, carriedRejectedCount + addedRejected);
    }

    /** Returns whether the state has no limit of its own and no reservations. */
    boolean hasOnlySharedLimits() {
        return limitBytes == 0 && reservations == null;
    }

    /** Returns whether {@link #limitBytes} is out of date, because a limit has grown or shrunk. */
    boolean hasResizedLimits() {
        return limitBytes != 0 && limitBytes != estimateLimitBytes(rule, limits);
    }

    @SuppressWarnings("ReferenceEquality")
    private static StateBinding create(
            BoundRule rule,
            @Nullable Limit limits,
            @Nullable Reservations reservations,
            long admittedCount,
            long rejectedCount) {
        StateBinding shared = rule.findSharedBinding();
        if (shared != null && shared.limits == limits && reservations == null && (admittedCount | rejectedCount) == 0) {
            return shared;
        }
        return new StateBinding(
                rule, limits, reservations, admittedCount, rejectedCount, estimateLimitBytes(rule, limits));
    }

    @SuppressWarnings("ReferenceEquality")
    private static int estimateLimitBytes(BoundRule rule, @Nullable Limit limits) {
        Limit sharedLimits = rule.findSharedBinding() instanceof StateBinding shared ? shared.limits : null;
        int byteCount = 0;
        for (Limit limit = limits; limit != null && limit != sharedLimits; limit = limit.getNext()) {
            byteCount += limit.estimateRetainedBytes();
        }
        return byteCount == 0 ? 0 : byteCount + SHALLOW_BYTES;
    }
}
