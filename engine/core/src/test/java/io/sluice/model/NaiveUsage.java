package io.sluice.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A reference model of one key's rate usage across rate edits and refunds.
 *
 * <p>The contract leaves some decisions open, so the model has two bounds. The lower bound is the usage that the engine
 * must retain, in one log for each period. The upper bound is every charge that the engine may still count. They are
 * equal unless a period was edited or a token bucket counts failures.
 */
public final class NaiveUsage {
    /** Longer than any generated rate takes to release the usage that an edit carried into it. */
    private static final long MAX_CARRY_NANOS = Duration.ofMinutes(10).toNanos();

    private final boolean countsFailures;
    private final List<Charge> charges = new ArrayList<>();
    private final Map<Long, NaiveRate> activeLogs = new HashMap<>();
    private final Map<Long, ReplacedLog> replacedLogs = new HashMap<>();
    private List<NaiveRate> rates = List.of();
    private boolean edited;

    /** Until this time, the key may have an amount that an edit carried over without its timestamps. */
    private long carryEndNanos;

    /** The cost of one admitted call. */
    public static final class Charge {
        private final long startNanos;
        private final int cost;
        private long endNanos;
        private boolean finished;
        private boolean spansEdit;

        private Charge(long startNanos, int cost) {
            this.startNanos = startNanos;
            this.cost = cost;
        }
    }

    /** A replaced rate, whose {@code log} counts later calls for as long as {@code logAtEdit} has usage. */
    private record ReplacedLog(NaiveRate log, NaiveRate logAtEdit) {}

    NaiveUsage(boolean countsFailures) {
        this.countsFailures = countsFailures;
    }

    /** Widens the upper bound for an edit at {@code nowNanos}, whether or not the key is called before the next one. */
    void recordEdit(long nowNanos) {
        edited = true;
        charges.forEach(charge -> charge.spansEdit = true);
        if (nowNanos < carryEndNanos
                || (!charges.isEmpty() && nowNanos - charges.getLast().startNanos < MAX_CARRY_NANOS)) {
            carryEndNanos = nowNanos + MAX_CARRY_NANOS;
        }
    }

    /** Moves the lower bound to {@code newRates}, which have been active since {@code editNanos}. */
    void applyRates(List<NaiveRate> newRates, long editNanos) {
        if (newRates.equals(rates)) {
            return;
        }
        Map<Long, NaiveRate> previousLogs = new HashMap<>(activeLogs);
        activeLogs.clear();
        for (NaiveRate rate : newRates) {
            ReplacedLog replaced = replacedLogs.remove(rate.periodNanos());
            List<Long> admissions;
            if (previousLogs.get(rate.periodNanos()) instanceof NaiveRate samePeriod) {
                admissions = samePeriod.admissions();
            } else if (replaced != null && replaced.logAtEdit.hasUsage(editNanos)) {
                admissions = replaced.log.admissions();
            } else {
                admissions = findCarriedTimestamps(previousLogs, editNanos);
            }
            activeLogs.put(rate.periodNanos(), rate.withAdmissions(admissions));
        }
        previousLogs.forEach((periodNanos, log) -> {
            if (!activeLogs.containsKey(periodNanos)) {
                replacedLogs.put(periodNanos, new ReplacedLog(log, log.withAdmissions(log.admissions())));
            }
        });
        rates = newRates;
    }

    boolean mayAdmit(long nowNanos, int cost) {
        return activeLogs.values().stream().allMatch(log -> log.canAdmit(nowNanos, cost));
    }

    boolean mustAdmit(long nowNanos, int cost) {
        return (edited || countsFailures) ? isWithinUpperBound(nowNanos, cost, charges) : mayAdmit(nowNanos, cost);
    }

    boolean mustAdmitAfterRefunds(long nowNanos, int cost) {
        return isWithinUpperBound(
                nowNanos,
                cost,
                charges.stream().filter(charge -> charge.finished).toList());
    }

    boolean mustHaveUsage(long nowNanos) {
        return activeLogs.values().stream().anyMatch(log -> log.hasUsage(nowNanos));
    }

    boolean mayHaveUsage(long nowNanos) {
        return rates.stream()
                .anyMatch(rate -> createUpperBound(rate, nowNanos, charges).hasUsage(nowNanos));
    }

    Charge admitCall(long nowNanos, int cost) {
        activeLogs.values().forEach(log -> log.admitCall(nowNanos, cost));
        replacedLogs.values().removeIf(replaced -> !replaced.logAtEdit.hasUsage(nowNanos));
        for (ReplacedLog replaced : replacedLogs.values()) {
            // A bucket need not record a debt beyond its capacity.
            if (replaced.log.algorithm().endsWith("window") || replaced.log.canAdmit(nowNanos, cost)) {
                replaced.log.admitCall(nowNanos, cost);
            }
        }
        if (nowNanos < carryEndNanos) {
            carryEndNanos = nowNanos + MAX_CARRY_NANOS;
        }
        charges.add(new Charge(nowNanos, cost));
        return charges.getLast();
    }

    void finishCall(Charge charge, long nowNanos, boolean succeeded) {
        charge.finished = true;
        charge.endNanos = nowNanos;
        if (countsFailures && succeeded) {
            Stream.concat(
                            activeLogs.values().stream(),
                            replacedLogs.values().stream()
                                    .flatMap(replaced -> Stream.of(replaced.log, replaced.logAtEdit)))
                    .forEach(log -> log.refundCall(charge.startNanos, charge.cost));
            if (!charge.spansEdit) {
                charges.remove(charge);
            }
        }
    }

    /** Returns the unexpired timestamps of the longest sliding window in {@code logs}, up to the lowest count. */
    private static List<Long> findCarriedTimestamps(Map<Long, NaiveRate> logs, long editNanos) {
        long maxCount = logs.values().stream().mapToLong(NaiveRate::count).min().orElse(0);
        return logs.values().stream()
                .filter(log -> log.algorithm().equals("sliding-window"))
                .max(Comparator.comparingLong(NaiveRate::periodNanos))
                .stream()
                .flatMap(log -> log.admissions().reversed().stream()
                        .filter(timeNanos -> editNanos - timeNanos < log.periodNanos()))
                .limit(maxCount)
                .sorted()
                .toList();
    }

    private boolean isWithinUpperBound(long nowNanos, int cost, List<Charge> countedCharges) {
        return rates.stream()
                .allMatch(rate -> (nowNanos >= carryEndNanos || rate.algorithm().equals("sliding-window"))
                        && createUpperBound(rate, nowNanos, countedCharges).canAdmit(nowNanos, cost));
    }

    /** A token bucket may count a failure from its end, and a call in flight as if it failed at {@code nowNanos}. */
    private NaiveRate createUpperBound(NaiveRate rate, long nowNanos, List<Charge> countedCharges) {
        boolean chargesAtEnd = countsFailures && rate.algorithm().equals("token-bucket");
        NaiveRate upperBound = rate.withAdmissions(List.of());
        for (Charge charge : countedCharges) {
            long endNanos = charge.finished ? charge.endNanos : nowNanos;
            upperBound.admitCall(chargesAtEnd ? endNanos : charge.startNanos, charge.cost);
        }
        upperBound.admissions().sort(null);
        return upperBound;
    }
}
