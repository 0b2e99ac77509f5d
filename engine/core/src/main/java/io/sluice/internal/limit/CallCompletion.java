package io.sluice.internal.limit;

import io.sluice.internal.limit.Limit.CallResult;
import io.sluice.rule.Rule.Priority;

/**
 * The timing and result of one completed call.
 *
 * @param epoch the number of circuit breaker transitions in the engine when the call was admitted
 * @param inFlight the calls in flight for the rule and key, including this one
 * @param inFlightAtStart the same count at admission; 0 if the rule had leases or no {@link LoadShedder} then
 * @param admittedByNanos the time at which the call's lease closed, or {@code startNanos} if it had no lease
 */
public record CallCompletion(
        long endNanos,
        long startNanos,
        long epoch,
        CallResult result,
        int inFlight,
        int inFlightAtStart,
        Priority priority,
        long admittedByNanos) {
    /** Describes a call that had no lease. */
    public CallCompletion(
            long endNanos,
            long startNanos,
            long epoch,
            CallResult result,
            int inFlight,
            int inFlightAtStart,
            Priority priority) {
        this(endNanos, startNanos, epoch, result, inFlight, inFlightAtStart, priority, startNanos);
    }
}
