package io.sluice.benchmarks.peers;

import java.util.function.Function;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Measures one library in one case. Each runs in its own JVM, so the call through {@link GuardedCall} is always inlined.
 * The names of this class and its parameters identify JMH results, and stay stable across releases.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class AdmissionBenchmark {
    @Param
    public Library library;

    @Param
    public Case workload;

    private GuardedCall guardedCall;
    private Function<CallerState, String> keySelector;

    /** Creates every key's state, and exhausts it if the case expects rejections. */
    @Setup
    public void setUp() {
        guardedCall = library.createCall(workload);
        String[] keys = workload.keyPattern.createKeys();
        keySelector = workload.keyPattern.createKeySelector(keys);
        int callsPerKey = workload.expectedDecisions == Case.Decisions.REJECTED ? workload.rate.count() : 1;
        for (String key : keys) {
            for (int i = 0; i < callsPerKey; i++) {
                guardedCall.tryCall(key);
            }
        }
    }

    @Benchmark
    public void call(VerifyingCallerState caller) {
        caller.recordDecision(guardedCall.tryCall(keySelector.apply(caller)));
    }

    @TearDown
    public void verifyState() {
        guardedCall.verifyState();
    }

    /** Reports its counts to JMH, and fails the run if the last iteration's decisions are not the expected ones. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class VerifyingCallerState extends CallerState {
        public long getAdmittedCount() {
            return admittedCount;
        }

        public long getCallCount() {
            return admittedCount + rejectedCount;
        }

        @TearDown
        public void verifyDecisions(AdmissionBenchmark benchmark) {
            Case workload = benchmark.workload;
            if (Case.Decisions.classifyCounts(admittedCount, rejectedCount) != workload.expectedDecisions) {
                throw new IllegalStateException("admittedCount=" + admittedCount + " and rejectedCount=" + rejectedCount
                        + ", but case " + workload + " expects " + workload.expectedDecisions);
            }
        }
    }
}
