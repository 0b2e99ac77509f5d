package io.sluice.benchmarks.shapes;

import io.sluice.benchmarks.peers.CallerState;
import io.sluice.benchmarks.peers.GuardedCall;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Measures one {@link Shape}. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class ShapeBenchmark {
    @Param
    public Shape shape;

    private GuardedCall guardedCall;
    private String[] keys;

    @Setup
    public void setUp() {
        guardedCall = shape.createCall();
        keys = shape.createKeys();
    }

    @Benchmark
    public void call(CallerState caller) {
        caller.recordDecision(guardedCall.tryCall(caller.pickKey(keys)));
    }
}
