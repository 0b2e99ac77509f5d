package io.sluice.benchmarks;

import static io.sluice.benchmarks.peers.SluiceCalls.completeIfAdmitted;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Sluice;
import io.sluice.benchmarks.peers.SluiceCalls;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;
import java.util.function.ToDoubleFunction;

/**
 * Measures the longest single call at a million keys, in CPU time of the calling thread. That excludes the threads of the
 * compiler and the garbage collector. An unreported first round loads and compiles the code, and calls that overlap a
 * collection are reported separately.
 */
public final class LongestCall {
    private static final int KEY_COUNT = 1_000_000;
    private static final int ROUND_COUNT = 3;
    private static final long NANOS_BETWEEN_CALLS = 1000;
    private static final long SLOW_CALL_NANOS = 1_000_000;
    private static final List<String> PHASE_TITLES = List.of(
            "the table grows to 1,000,000 keys",
            "it is full, and each call has a new key",
            "all its keys have expired");
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();

    private LongestCall() {}

    private record PhaseResult(long maxNanos, long maxNanosWithCollection, int slowCallCount, long keyCount) {}

    public static void main(String[] arguments) {
        runRound();
        List<List<PhaseResult>> rounds = new ArrayList<>();
        for (int round = 0; round < ROUND_COUNT; round++) {
            rounds.add(runRound());
        }
        MarkdownTable.printHeader(List.of(
                "longest call while",
                "µs of CPU",
                "during a collection",
                "calls over 1 ms, all rounds",
                "keys afterwards"));
        for (int phase = 0; phase < PHASE_TITLES.size(); phase++) {
            int phaseIndex = phase;
            List<PhaseResult> results =
                    rounds.stream().map(round -> round.get(phaseIndex)).toList();
            MarkdownTable.printRow(List.of(
                    PHASE_TITLES.get(phase),
                    formatMicros(results, PhaseResult::maxNanos),
                    formatMicros(results, PhaseResult::maxNanosWithCollection),
                    results.stream().mapToInt(PhaseResult::slowCallCount).sum(),
                    MarkdownTable.formatCount(results.getLast().keyCount)));
        }
    }

    private static List<PhaseResult> runRound() {
        AtomicLong nowNanos = new AtomicLong();
        try (Sluice sluice = SluiceCalls.createEngine(
                Sluice.builder().ticker(nowNanos::get), "rate=5/min; per=principal; max-keys=" + KEY_COUNT)) {
            PhaseResult growing = runPhase(sluice, nowNanos, KEY_COUNT, i -> i);
            PhaseResult full = runPhase(sluice, nowNanos, KEY_COUNT, i -> KEY_COUNT + i);
            nowNanos.addAndGet(Duration.ofMinutes(2).toNanos());
            return List.of(growing, full, runPhase(sluice, nowNanos, 2 * KEY_COUNT, i -> i % 1000));
        }
    }

    private static PhaseResult runPhase(
            Sluice sluice, AtomicLong nowNanos, int callCount, IntUnaryOperator keyIndexes) {
        Guard guard = sluice.guard(SluiceCalls.RESOURCE);
        long maxNanos = 0;
        long maxNanosWithCollection = 0;
        int slowCallCount = 0;
        long collectionCount = countCollections();
        for (int i = 0; i < callCount; i++) {
            Call call = Call.of("principal", "user-" + keyIndexes.applyAsInt(i));
            nowNanos.addAndGet(NANOS_BETWEEN_CALLS);
            long startNanos = THREADS.getCurrentThreadCpuTime();
            completeIfAdmitted(guard.tryEnter(call));
            long nanos = THREADS.getCurrentThreadCpuTime() - startNanos;
            long previousCollectionCount = collectionCount;
            collectionCount = countCollections();
            if (collectionCount == previousCollectionCount) {
                maxNanos = Math.max(maxNanos, nanos);
            } else {
                maxNanosWithCollection = Math.max(maxNanosWithCollection, nanos);
            }
            slowCallCount += nanos > SLOW_CALL_NANOS ? 1 : 0;
        }
        return new PhaseResult(maxNanos, maxNanosWithCollection, slowCallCount, SluiceCalls.countKeys(sluice));
    }

    private static long countCollections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) {
            count += collector.getCollectionCount();
        }
        return count;
    }

    private static String formatMicros(List<PhaseResult> results, ToDoubleFunction<PhaseResult> nanos) {
        return Spread.of(results.stream().mapToDouble(nanos).map(value -> value / 1000))
                .format();
    }
}
