package io.sluice.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rejection;

/** Helpers that make calls on a guard and assert on its decisions. */
public final class Calls {
    private Calls() {}

    public static Call createUserCall(String principal) {
        return Call.of("principal", principal);
    }

    public static Permit assertPermit(Decision decision) {
        assertThat(decision).isInstanceOf(Permit.class);
        return (Permit) decision;
    }

    public static Rejection assertRejection(Decision decision) {
        assertThat(decision).isInstanceOf(Rejection.class);
        return (Rejection) decision;
    }

    /** Makes {@code callCount} calls that each succeed immediately, and returns the number admitted. */
    public static int countAdmitted(Guard guard, Call call, int callCount) {
        int admittedCount = 0;
        for (int i = 0; i < callCount; i++) {
            if (guard.tryEnter(call) instanceof Permit permit) {
                permit.success();
                admittedCount++;
            }
        }
        return admittedCount;
    }
}
