package io.sluice.suite.soak;

import io.sluice.suite.harness.ResourceCounts;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** One kind of request, and the outcomes that its clients observed. */
final class Workload {
    /** The outcome of a call, as observed by the client. */
    enum ClientOutcome {
        SUCCEEDED,
        FAILED,
        REJECTED,
        DISCONNECTED
    }

    /** Makes one call. The calls of a workload are numbered from 1. */
    interface ClientCall {
        ClientOutcome execute(long callNumber) throws Exception;
    }

    private final String resource;
    private final int clientCount;
    private final Duration pause;
    private final ClientCall clientCall;
    private final AtomicLong callCount = new AtomicLong();
    private long admitted;
    private long rejected;
    private long failed;

    Workload(String resource, int clientCount, Duration pause, ClientCall clientCall) {
        this.resource = resource;
        this.clientCount = clientCount;
        this.pause = pause;
        this.clientCall = clientCall;
    }

    String getResource() {
        return resource;
    }

    int getClientCount() {
        return clientCount;
    }

    Duration getPause() {
        return pause;
    }

    void executeCall() throws Exception {
        recordOutcome(clientCall.execute(callCount.incrementAndGet()));
    }

    /** Returns the counts that Sluice must report after all calls have completed. */
    synchronized ResourceCounts getExpectedCounts() {
        return new ResourceCounts(admitted, rejected, failed, 0, 0);
    }

    private synchronized void recordOutcome(ClientOutcome outcome) {
        switch (outcome) {
            case SUCCEEDED, DISCONNECTED -> admitted++;
            case REJECTED -> rejected++;
            case FAILED -> {
                admitted++;
                failed++;
            }
        }
    }
}
