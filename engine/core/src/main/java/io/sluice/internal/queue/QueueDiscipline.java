package io.sluice.internal.queue;

import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.admission.QueuePosition;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.state.LimiterState;
import java.util.List;
import java.util.Objects;

/**
 * The rules by which a waiter enters and leaves wait queues: FIFO, except that a waiter leaves a queue in which it would
 * block unrelated calls. When a head leaves, its successor is added to {@code worklist}.
 */
@GuardedByLock("the scheduler lock")
final class QueueDiscipline {
    /** After leaving this often a waiter keeps its positions, so that it cannot starve between two limiter states. */
    private static final int MAX_REQUEUES = 2;

    private final Worklist worklist;

    QueueDiscipline(Worklist worklist) {
        this.worklist = worklist;
    }

    /** Enters the queue of each state that {@code violation} includes. The path is locked. */
    void enterQueues(Waiter waiter, LimitViolation violation) {
        AdmissionPath path = waiter.call.getPath();
        QueuePosition position = waiter.call.getPosition();
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            if (violation.includesState(state) && !position.isQueuedOn(state)) {
                // Recorded first, so that the waiter can be removed if one of the next steps throws.
                position.addQueuedState(state);
                WaitQueue queue = WaitQueue.findQueue(state);
                queue = queue != null ? queue : new WaitQueue(violation.getReasonFor(state));
                queue.addWaiter(waiter, path.getRule(i).getRole() == CompiledRule.Role.PRIMARY ? path.getCost(i) : 0);
                state.setWaitQueue(queue);
            }
        }
    }

    /**
     * Leaves the queues of states that have capacity for the waiter, if the rule that blocks it does not apply to their
     * other calls. Otherwise one tenant's waiter would block all tenants. It later returns at its arrival rank. The path
     * is locked.
     */
    void leaveUnblockedQueues(Waiter waiter, LimitViolation violation) {
        if (waiter.requeueCount == MAX_REQUEUES && !violation.isBlockedByQueue()) {
            return;
        }
        AdmissionPath path = waiter.call.getPath();
        boolean leftQueue = false;
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            if (!violation.includesState(state)
                    && !violation.getDominantRule().coversAllCallsOf(path.getRule(i))
                    && waiter.call.getPosition().getQueuedStates().remove(state)) {
                leaveQueue(waiter, state);
                leftQueue = true;
            }
        }
        waiter.requeueCount += leftQueue && !violation.isBlockedByQueue() ? 1 : 0;
    }

    /** The path is locked. */
    void leaveAllQueues(Waiter waiter) {
        List<LimiterState> queuedStates = waiter.call.getPosition().getQueuedStates();
        while (!queuedStates.isEmpty()) {
            leaveQueue(waiter, queuedStates.removeLast());
        }
    }

    /** Leaves the queues of states that the waiter's new path does not enforce. No state is locked. */
    void leaveObsoleteQueues(Waiter waiter) {
        List<LimiterState> queuedStates = waiter.call.getPosition().getQueuedStates();
        for (LimiterState state : List.copyOf(queuedStates)) {
            if (!enforcesState(waiter.call.getPath(), state)) {
                lockAndLeaveQueue(waiter, state);
            }
        }
    }

    /** Leaves all queues after an evaluation has thrown, possibly in {@link #enterQueues}. No state is locked. */
    void abandonQueues(Waiter waiter) {
        List<LimiterState> queuedStates = waiter.call.getPosition().getQueuedStates();
        while (!queuedStates.isEmpty()) {
            if (WaitQueue.findQueue(queuedStates.getLast()) instanceof WaitQueue queue
                    && queue.containsWaiter(waiter)) {
                lockAndLeaveQueue(waiter, queuedStates.getLast());
            } else {
                queuedStates.removeLast();
            }
        }
    }

    private void lockAndLeaveQueue(Waiter waiter, LimiterState state) {
        state.lockWithoutMigration();
        try {
            waiter.call.getPosition().getQueuedStates().remove(state);
            leaveQueue(waiter, state);
        } finally {
            state.unlock();
        }
    }

    private void leaveQueue(Waiter waiter, LimiterState state) {
        WaitQueue queue = Objects.requireNonNull(WaitQueue.findQueue(state));
        boolean wasHead = queue.getHead().equals(waiter);
        queue.removeWaiter(waiter);
        if (queue.getWaiterCount() == 0) {
            state.setWaitQueue(null);
        } else if (wasHead) {
            worklist.addWaiter(queue.getHead());
        }
    }

    private static boolean enforcesState(AdmissionPath path, LimiterState state) {
        for (int i = 0; i < path.getRuleCount(); i++) {
            if (path.getState(i) == state) {
                return path.getRule(i).isEnforced();
            }
        }
        return false;
    }
}
