package io.sluice.redis;

import io.sluice.Sluice;
import io.sluice.rule.GlobalConfig;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.ClusterStoreException;
import io.sluice.spi.ClusterView;
import io.sluice.spi.NodeShare;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import io.sluice.spi.UsageReport;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Decorates one node's store on a real Redis with faults that start and end at once, and with a fixed share. A test on a
 * manual ticker can therefore put an outage between any two calls.
 */
final class FaultInjectingStore implements InvocationHandler {
    private static final ScopedValue<FaultInjectingStore> STARTING_STORE = ScopedValue.newInstance();
    private static final Set<String> UPDATE_METHODS =
            Set.of("refundCost", "confirmCost", "reconcileLease", "importUsage", "resetKey");

    /** The reports that Redis has applied, and whose acknowledgment the node has received. */
    final List<UsageReport> acknowledgedReports = new CopyOnWriteArrayList<>();

    /** What happens to the next usage report, other than its delivery. Either fault starts an outage. */
    volatile ReportFault nextReportFault = ReportFault.NONE;

    private final NodeShare share;
    private final Queue<Runnable> backlog = new ConcurrentLinkedQueue<>();
    private volatile ClusterStore delegate;
    private volatile Runnable statusListener;
    private volatile boolean available = true;
    private volatile int outageCount;
    private volatile boolean backlogPaused;

    enum ReportFault {
        NONE,
        REQUEST_LOST,
        ACKNOWLEDGMENT_LOST
    }

    /** The provider of all tests. It decorates only the store of a node that {@link #startNode} builds. */
    public static final class Provider implements ClusterStore.Provider {
        @Override
        public ClusterStore open(GlobalConfig.Cluster config, ClusterStore predecessor, Runnable statusListener) {
            ClusterStore store = new VirtualClockBackend().open(config, predecessor, statusListener);
            if (!STARTING_STORE.isBound()) {
                return store;
            }
            FaultInjectingStore decorator = STARTING_STORE.get();
            decorator.delegate = store;
            decorator.statusListener = statusListener;
            return (ClusterStore) Proxy.newProxyInstance(
                    ClusterStore.class.getClassLoader(), new Class<?>[] {ClusterStore.class}, decorator);
        }
    }

    FaultInjectingStore(NodeShare share) {
        this.share = share;
    }

    Sluice startNode(Sluice.Builder builder) {
        return ScopedValue.where(STARTING_STORE, this).call(builder::build);
    }

    boolean isAvailable() {
        return available;
    }

    synchronized void setAvailable(boolean available) {
        outageCount += this.available && !available ? 1 : 0;
        this.available = available;
        statusListener.run();
    }

    /** Keeps each further acquisition from Redis, as a long backlog does. */
    void pauseBacklog() {
        backlogPaused = true;
    }

    /** Sends the acquisitions in the backlog that have not been cancelled. */
    void resumeBacklog() {
        backlogPaused = false;
        for (Runnable sender = backlog.poll(); sender != null; sender = backlog.poll()) {
            sender.run();
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "ReferenceEquality"})
    public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "getStatus" -> getStatus();
            case "acquirePermits" -> acquirePermits((List<PermitRequest>) arguments[0]);
            case "chargeUsage" -> chargeUsage((UsageReport) arguments[0]);
            case String name when UPDATE_METHODS.contains(name) && !available -> null;
            default -> method.invoke(delegate, arguments);
        };
    }

    private ClusterView.Status getStatus() {
        ClusterView.Status status = delegate.getStatus();
        return new ClusterView.Status(
                status.name(),
                status.nodeId(),
                available ? status.failureMessage() : "injected outage",
                status.outageCount() + outageCount,
                (int) share.totalWeight(),
                share);
    }

    private CompletableFuture<List<PermitResponse>> acquirePermits(List<PermitRequest> requests) {
        if (!available) {
            return createFailedFuture();
        }
        if (!backlogPaused) {
            return delegate.acquirePermits(requests);
        }
        CompletableFuture<List<PermitResponse>> future = new CompletableFuture<>();
        backlog.add(() -> {
            if (!future.isCancelled()) {
                future.complete(delegate.acquirePermits(requests).join());
            }
        });
        return future;
    }

    private CompletableFuture<?> chargeUsage(UsageReport report) {
        if (!available) {
            return createFailedFuture();
        }
        ReportFault fault = nextReportFault;
        nextReportFault = ReportFault.NONE;
        if (fault == ReportFault.NONE) {
            return delegate.chargeUsage(report).thenRun(() -> acknowledgedReports.add(report));
        }
        if (fault == ReportFault.ACKNOWLEDGMENT_LOST) {
            delegate.chargeUsage(report).join();
        }
        setAvailable(false);
        return createFailedFuture();
    }

    private static <T> CompletableFuture<T> createFailedFuture() {
        return CompletableFuture.failedFuture(new ClusterStoreException("injected outage"));
    }
}
