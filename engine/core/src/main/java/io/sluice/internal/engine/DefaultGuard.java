package io.sluice.internal.engine;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Quota;
import io.sluice.Rejection;
import io.sluice.Stats;
import io.sluice.internal.admission.AdmissionContext;
import io.sluice.internal.admission.AdmissionController;
import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.AdmissionResult;
import io.sluice.internal.admission.AdmissionResult.Admitted;
import io.sluice.internal.admission.AdmissionResult.MustWait;
import io.sluice.internal.admission.AdmissionResult.Pending;
import io.sluice.internal.admission.AdmissionResult.Rejected;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.admission.PathSelector;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.concurrent.StackHeadroom;
import io.sluice.internal.metrics.GuardMetrics;
import io.sluice.internal.plan.GuardContext;
import io.sluice.internal.plan.GuardPlan;
import io.sluice.internal.plan.RuleSetVersion;
import io.sluice.internal.queue.WaitQueueScheduler;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes a call through the ways to decide it, cheapest first: the access filter, a fast path, the
 * locks of its path, and then the cluster store or the wait queue.
 */
final class DefaultGuard implements Guard {
    private static final CallMode.Blocking BLOCKING = new CallMode.Blocking();
    private static final CallMode.Async ASYNC = new CallMode.Async();

    private final GuardContext context;
    private final GuardServices services;
    private final WaitQueueScheduler scheduler;
    private final Supplier<PathSelector> activeSelector = this::getActiveSelector;

    /** Replaced under the scheduler lock, by the first call after a reload. */
    private volatile PathSelector selector;

    DefaultGuard(String resource, GuardServices services) {
        this.services = services;
        scheduler = services.scheduler();
        context = new GuardContext(resource, services.clock(), new GuardMetrics(), services.rejectionLog());
        selector = compileSelector(context, services);
    }

    @Override
    public String getName() {
        return context.resource();
    }

    @Override
    public Decision tryEnter(Call call) {
        return decideCall(call, false, BLOCKING);
    }

    @Override
    public Decision awaitTurn(Call call) {
        return decideCall(call, true, BLOCKING);
    }

    @Override
    public Permit enter(Call call) {
        Decision decision = awaitTurn(call);
        if (decision instanceof Permit permit) {
            return permit;
        }
        throw services.exceptionFactory().apply((Rejection) decision);
    }

    @Override
    public CompletableFuture<Permit> enterAsync(Call call) {
        try {
            return decideCall(call, true, ASYNC);
        } catch (RuntimeException attributeFailure) {
            return CompletableFuture.failedFuture(attributeFailure);
        }
    }

    @Override
    public Stats stats() {
        StackHeadroom.checkForAdmission();
        selector.closeLeases();
        return context.metrics().createSnapshot();
    }

    @Override
    public List<Rule> getRules() {
        return getActiveSelector().getPlan().getRules();
    }

    @Override
    public List<Rule> getMatchingRules(Call call) {
        return getActiveSelector().getPlan().findMatchingRules(call);
    }

    @Override
    public List<Quota> getQuotas(Call call) {
        StackHeadroom.checkForAdmission();
        return QuotaReader.readQuotas(getActiveSelector().getPlan(), call, context.clock());
    }

    @Override
    public String toString() {
        return "Guard[" + getName() + "]";
    }

    /** Returns the decision of a fast path directly, because wrapping it in an {@link AdmissionResult} could allocate. */
    private <R> R decideCall(Call call, boolean mayWait, CallMode<R> mode) {
        StackHeadroom.checkForAdmission();
        for (PathSelector current = getUsableSelector(); ; current = getActiveSelector()) {
            if (current.filterCall(call) instanceof Rejection rejection) {
                return mode.wrapDecision(rejection);
            }
            AdmissionPath selected = current.selectPath(call);
            LimiterState keyedState = selected.findKeyedState(call);
            AdmissionPath path = current.preferHotKeyPath(selected, keyedState);
            Decision decision = AdmissionController.tryDecideFast(path, keyedState, mayWait);
            if (decision != null) {
                return mode.wrapDecision(decision);
            }
            boolean canWait = mayWait && scheduler.isOpen();
            // A pattern switch would link a call site after the first admission, and is slower until it is inlined.
            AdmissionResult result = admitUnderLocks(path, keyedState, canWait);
            if (result instanceof Rejected rejected) {
                return mode.wrapDecision(rejected.rejection());
            } else if (result instanceof Admitted permit) {
                return mode.wrapDecision(permit);
            } else if (result instanceof MustWait wait) {
                PendingCall waiting = suspendCall(call, current, path, keyedState, wait.violation(), canWait);
                return mode.enqueueCall(waiting, services);
            } else if (result instanceof Pending pending) {
                PendingCall remote = suspendCall(call, current, path, keyedState, pending.violation(), canWait);
                return mode.acquireRemotely(remote, pending.attempt(), services);
            }
        }
    }

    /** Returns {@code MustWait} only if both {@code mayWait} and the rules let the call wait. */
    private AdmissionResult admitUnderLocks(AdmissionPath path, @Nullable LimiterState keyedState, boolean mayWait) {
        AdmissionResult result = tryAdmit(path, keyedState, mayWait);
        return result instanceof MustWait wait && wait.violation().isBlockedOnlyByQueue()
                ? retryAfterWaiters(path, keyedState, mayWait)
                : result;
    }

    /** The limits have capacity, so the waiters may only be late. They are admitted first. */
    private AdmissionResult retryAfterWaiters(AdmissionPath path, @Nullable LimiterState keyedState, boolean mayWait) {
        path.notifyWaiters(keyedState);
        AdmissionResult result = tryAdmit(path, keyedState, mayWait);
        if (result instanceof MustWait wait) {
            long nowNanos = wait.violation().getEvaluatedAtNanos();
            if (!(mayWait && wait.violation().allowsWaiting(nowNanos))) {
                return new Rejected(wait.violation().issueRejection(nowNanos));
            }
        }
        return result;
    }

    private AdmissionResult tryAdmit(AdmissionPath path, @Nullable LimiterState keyedState, boolean mayWait) {
        return path.isClustered()
                ? services.clusterController().tryAdmit(path.resolveKey(keyedState), mayWait)
                : AdmissionController.tryAdmit(path, keyedState, mayWait);
    }

    private PendingCall suspendCall(
            Call call,
            PathSelector pathSelector,
            AdmissionPath path,
            @Nullable LimiterState keyedState,
            LimitViolation violation,
            boolean mayWait) {
        StackHeadroom.checkForSlowPath();
        return new PendingCall(call, pathSelector, activeSelector, path.resolveKey(keyedState), violation, mayWait);
    }

    private PathSelector getUsableSelector() {
        PathSelector current = selector;
        return current.isUsable() ? current : replaceSelector();
    }

    private PathSelector getActiveSelector() {
        PathSelector current = selector;
        return current.isActive() ? current : replaceSelector();
    }

    /** Uses the scheduler lock, because a lock of its own would be needed both before and after that one. */
    private PathSelector replaceSelector() {
        StackHeadroom.checkForSlowPath();
        PathSelector compiled = compileSelector(context, services);
        return scheduler.callExclusively(() -> {
            if (!selector.isActive()) {
                selector.retireLeases();
                selector = compiled;
            }
            return selector;
        });
    }

    private static PathSelector compileSelector(GuardContext context, GuardServices services) {
        RuleSetVersion version = services.activeRuleSet().getVersion();
        return new PathSelector(new AdmissionContext(
                new GuardPlan(version, context),
                version,
                context.clock(),
                context.metrics(),
                services.breakerEvents(),
                services.scheduler()));
    }
}
