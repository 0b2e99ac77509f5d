package io.sluice.model;

import java.util.ArrayList;
import java.util.List;

/** A reference model of the documented circuit breaker, which stores every result. Times are in nanoseconds. */
public final class NaiveBreaker {
    private final int thresholdPercent;
    private final long slowAfterNanos;
    private final long windowNanos;
    private final int minCalls;
    private final long openForNanos;
    private final int probeCount;

    private final List<Result> errorResults = new ArrayList<>();
    private final List<Result> latencyResults = new ArrayList<>();
    private final List<Call> unclassifiedCalls = new ArrayList<>();
    private final List<Call> pendingProbes = new ArrayList<>();
    private State state = State.CLOSED;
    private Object epoch = new Object();
    private long openedAtNanos;
    private int successfulProbeCount;

    private enum State {
        CLOSED,
        OPEN,
        HALF_OPEN
    }

    private record Result(long timeNanos, boolean unhealthy) {}

    /** An admitted call. Its result counts only while the breaker is in the same {@code epoch}. */
    public record Call(Object epoch, long startNanos) {}

    /** Creates a breaker that opens when {@code thresholdPercent} of the calls fail, or that percentage is slow. */
    public NaiveBreaker(
            int thresholdPercent,
            long slowAfterNanos,
            long windowNanos,
            int minCalls,
            long openForNanos,
            int probeCount) {
        this.thresholdPercent = thresholdPercent;
        this.slowAfterNanos = slowAfterNanos;
        this.windowNanos = windowNanos;
        this.minCalls = minCalls;
        this.openForNanos = openForNanos;
        this.probeCount = probeCount;
    }

    public boolean canAdmit(long nowNanos) {
        long pendingCount = pendingProbes.stream()
                .filter(probe -> nowNanos - probe.startNanos < openForNanos)
                .count();
        return switch (state) {
            case CLOSED -> true;
            case OPEN -> nowNanos - openedAtNanos >= openForNanos;
            case HALF_OPEN -> successfulProbeCount + pendingCount < probeCount;
        };
    }

    public Call admitCall(long nowNanos) {
        if (state == State.OPEN) {
            transitionTo(State.HALF_OPEN, nowNanos);
        }
        Call call = new Call(epoch, nowNanos);
        unclassifiedCalls.add(call);
        if (state == State.HALF_OPEN) {
            pendingProbes.add(call);
        }
        return call;
    }

    /** Counts the calls in flight that are slow. Every new call and every read of the rule's statistics does this. */
    public void recordOverdueCalls(long nowNanos) {
        if (classifySlowCalls(nowNanos) && (state == State.HALF_OPEN || isThresholdReached(latencyResults, nowNanos))) {
            transitionTo(State.OPEN, nowNanos);
        }
    }

    public void finishCall(Call call, long nowNanos, boolean ignored, boolean failed) {
        pendingProbes.remove(call);
        if (ignored || !call.epoch.equals(epoch)) {
            recordOverdueCalls(nowNanos);
            unclassifiedCalls.remove(call);
            return;
        }
        boolean slowCallFound = classifySlowCalls(nowNanos);
        if (unclassifiedCalls.remove(call)) {
            latencyResults.add(new Result(nowNanos, false));
        }
        if (state == State.CLOSED) {
            errorResults.add(new Result(nowNanos, failed));
            if (isThresholdReached(errorResults, nowNanos) || isThresholdReached(latencyResults, nowNanos)) {
                transitionTo(State.OPEN, nowNanos);
            }
        } else if (failed || slowCallFound) {
            transitionTo(State.OPEN, nowNanos);
        } else if (++successfulProbeCount == probeCount) {
            transitionTo(State.CLOSED, nowNanos);
        }
    }

    private boolean classifySlowCalls(long nowNanos) {
        List<Call> slowCalls = unclassifiedCalls.stream()
                .filter(call -> nowNanos - call.startNanos > slowAfterNanos)
                .toList();
        slowCalls.forEach(_ -> latencyResults.add(new Result(nowNanos, true)));
        return unclassifiedCalls.removeAll(slowCalls);
    }

    private boolean isThresholdReached(List<Result> results, long nowNanos) {
        results.removeIf(result -> nowNanos - result.timeNanos >= windowNanos);
        long unhealthyCount = results.stream().filter(Result::unhealthy).count();
        return results.size() >= minCalls && unhealthyCount * 100 >= (long) thresholdPercent * results.size();
    }

    private void transitionTo(State nextState, long nowNanos) {
        state = nextState;
        epoch = new Object();
        openedAtNanos = nowNanos;
        successfulProbeCount = 0;
        errorResults.clear();
        latencyResults.clear();
        unclassifiedCalls.clear();
        pendingProbes.clear();
    }
}
