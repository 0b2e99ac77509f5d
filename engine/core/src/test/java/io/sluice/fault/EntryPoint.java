package io.sluice.fault;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Outcome;
import io.sluice.Permit;

/** The ways to make a call that does not wait. Each finishes its permit in the frame that acquired it. */
public enum EntryPoint {
    CALL,
    FAILING_CALL,
    TRY_ENTER,
    AWAIT_TURN,
    ENTER_AND_TIME_OUT,
    ENTER_ASYNC;

    @SuppressWarnings("StaticAssignmentOfThrowable") // A stack trace for each call would slow the sweeps down.
    private static final IllegalStateException FAILURE = new IllegalStateException("work");

    private static final Outcome UNAVAILABLE = Outcome.ofStatus(503);
    private static final Guard.Work<String, RuntimeException> WORK = () -> "result";
    private static final Guard.Work<String, RuntimeException> FAILING_WORK = () -> {
        throw FAILURE;
    };

    /** Uses no {@code switch}, whose first execution could overflow the stack in a class initializer. */
    @SuppressWarnings("IfChainToSwitch")
    public void makeCall(Guard guard, Call call) {
        if (this == CALL) {
            guard.call(call, WORK);
        } else if (this == FAILING_CALL) {
            try {
                guard.call(call, FAILING_WORK);
            } catch (IllegalStateException _) {
                // The work has thrown.
            }
        } else if (this == TRY_ENTER) {
            ((Permit) guard.tryEnter(call)).success();
        } else if (this == AWAIT_TURN) {
            ((Permit) guard.awaitTurn(call)).finish(UNAVAILABLE);
        } else if (this == ENTER_AND_TIME_OUT) {
            Permit permit = guard.enter(call);
            try {
                permit.timedOut();
            } finally {
                permit.success();
            }
        } else {
            guard.enterAsync(call).join().ignore();
        }
    }
}
