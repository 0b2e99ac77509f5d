package io.sluice.runtime.invocation;

import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.outcome.ExceptionInfo;
import io.sluice.runtime.outcome.HttpStatuses;
import io.sluice.runtime.spi.HttpStatusReader;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Maps the results and exceptions of one guarded method to the engine's outcomes. */
final class MethodOutcomeClassifier {
    private final List<Class<? extends Throwable>> ignoredExceptions;
    private final boolean outbound;
    private final HttpStatusReader statusReader;

    MethodOutcomeClassifier(GuardedMethod method, HttpStatusReader statusReader) {
        this.statusReader = statusReader;
        ignoredExceptions = method.options().ignoredExceptions();
        outbound = method.kind() == GuardedMethod.Kind.REST_CLIENT;
    }

    /** Finishes {@code permit} with the outcome of {@code failure} or {@code result}, even if classifying them throws. */
    void finishPermit(Permit permit, @Nullable Object result, @Nullable Throwable failure) {
        Outcome outcome = Outcome.FAILURE;
        try {
            outcome = failure == null ? classifyResult(result) : classifyException(failure);
        } finally {
            permit.finish(outcome);
        }
    }

    private Outcome classifyResult(@Nullable Object result) {
        int status = statusReader.getResultStatus(result);
        if (status == 0) {
            return Outcome.SUCCESS;
        }
        return outbound && HttpStatuses.isOverload(status)
                ? new Outcome(Outcome.Kind.FAILURE, status)
                : Outcome.ofStatus(status);
    }

    private Outcome classifyException(Throwable exception) {
        ExceptionInfo info = ExceptionInfo.of(exception, statusReader);
        if (isIgnored(exception, info) || info.isRejection() || info.cause() instanceof CancellationException) {
            return Outcome.IGNORED;
        }
        return new Outcome(info.isClientError() ? Outcome.Kind.IGNORED : Outcome.Kind.FAILURE, info.status());
    }

    /** Returns what a handler may receive for {@code exception}: a failure or a nested rejection, and otherwise null. */
    @Nullable
    Throwable findRecoverableException(Throwable exception) {
        ExceptionInfo info = ExceptionInfo.of(exception, statusReader);
        if (info.isRejection()) {
            return isIgnored(exception, info) ? null : info.cause();
        }
        return classifyException(exception).kind() == Outcome.Kind.FAILURE ? exception : null;
    }

    private boolean isIgnored(Throwable exception, ExceptionInfo info) {
        return ignoredExceptions.stream().anyMatch(type -> type.isInstance(exception) || type.isInstance(info.cause()));
    }
}
