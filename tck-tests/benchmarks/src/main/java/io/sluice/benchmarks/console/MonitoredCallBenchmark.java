package io.sluice.benchmarks.console;

import io.sluice.Guard;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Calls a guard with a rate and a concurrency limit, with one history sample, page refresh and scrape per second. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class MonitoredCallBenchmark {
    @Param("50")
    public int resourceCount;

    @Param("true")
    public boolean consoleOpen;

    private MonitoredApplication application;
    private ScheduledExecutorService scheduler;
    private Guard guard;

    @Setup
    public void setUp() {
        application = new MonitoredApplication(resourceCount);
        application.callEveryResource();
        guard = application.getDisplayedGuard();
        scheduler = Executors.newSingleThreadScheduledExecutor();
        if (consoleOpen) {
            var _ = scheduler.scheduleAtFixedRate(this::simulateMonitoring, 0, 1, TimeUnit.SECONDS);
        }
    }

    private void simulateMonitoring() {
        application.recordSample();
        application.refreshPage();
        application.sendGetRequest("/metrics", "");
    }

    @Benchmark
    public void call() {
        guard.enter().success();
    }

    @TearDown
    public void tearDown() {
        // An exception would have stopped the scheduled task silently, so run it once more here.
        scheduler.close();
        simulateMonitoring();
        application.close();
    }
}
