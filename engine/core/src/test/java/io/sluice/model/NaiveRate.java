package io.sluice.model;

import java.util.ArrayList;
import java.util.List;

/**
 * A reference model of the four documented rate algorithms, which stores the time of every admission.
 *
 * @param count the calls allowed in each period; also the capacity of a token bucket if {@code burst} is 0
 */
public record NaiveRate(String algorithm, long count, long periodNanos, long burst, List<Long> admissions) {
    public static final List<String> ALGORITHMS =
            List.of("sliding-window", "token-bucket", "leaky-bucket", "fixed-window");

    public NaiveRate(String algorithm, long count, long periodNanos, long burst) {
        this(algorithm, count, periodNanos, burst, new ArrayList<>());
    }

    /** Returns whether a call of {@code cost} is allowed at {@code nowNanos}. Fixed windows start at time 0. */
    public boolean canAdmit(long nowNanos, long cost) {
        return switch (algorithm) {
            case "sliding-window" -> countAdmissionsSince(nowNanos - periodNanos + 1) + cost <= count;
            case "fixed-window" -> countAdmissionsSince(nowNanos - nowNanos % periodNanos) + cost <= count;
            case "leaky-bucket" ->
                cost <= count
                        && (admissions.isEmpty()
                                || (nowNanos - admissions.getLast()) * count
                                        >= countAdmissionsSince(admissions.getLast()) * periodNanos);
            default -> hasTokens(nowNanos, cost);
        };
    }

    public void admitCall(long nowNanos, long cost) {
        for (int i = 0; i < cost; i++) {
            admissions.add(nowNanos);
        }
    }

    /** Removes a call that was admitted at {@code startNanos}, as if it had never been made. */
    public void refundCall(long startNanos, long cost) {
        for (int i = 0; i < cost; i++) {
            admissions.remove(Long.valueOf(startNanos));
        }
    }

    /** Returns whether the state at {@code nowNanos} differs from that of a new key. */
    public boolean hasUsage(long nowNanos) {
        return !canAdmit(nowNanos, burst > 0 ? burst : count);
    }

    /** Returns the same rate over a copy of {@code otherAdmissions}, which are in ascending order. */
    public NaiveRate withAdmissions(List<Long> otherAdmissions) {
        return new NaiveRate(algorithm, count, periodNanos, burst, new ArrayList<>(otherAdmissions));
    }

    /** Returns whether every interval that ends at {@code nowNanos} stays within the capacity plus its refill. */
    private boolean hasTokens(long nowNanos, long cost) {
        long capacity = burst > 0 ? burst : count;
        long consumed = cost;
        for (long timeNanos : admissions.reversed()) {
            if ((++consumed - capacity) * periodNanos > (nowNanos - timeNanos) * count) {
                return false;
            }
        }
        return cost <= capacity;
    }

    private long countAdmissionsSince(long fromNanos) {
        return admissions.reversed().stream()
                .takeWhile(timeNanos -> timeNanos >= fromNanos)
                .count();
    }
}
