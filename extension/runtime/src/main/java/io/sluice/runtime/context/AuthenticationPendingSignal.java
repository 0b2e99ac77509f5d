package io.sluice.runtime.context;

import java.io.Serial;

/**
 * A control-flow signal: an attribute resolver read {@code principal} or {@code role} before the request was
 * authenticated. It aborts admission, which has consumed nothing and is repeated after authentication.
 *
 * <p>It is not an {@link Exception}, so that the resolver's own handlers do not run and cache a wrong result. It is not
 * an {@link Error}, because nothing has failed. It has no stack trace.
 */
public final class AuthenticationPendingSignal extends Throwable {
    @Serial
    private static final long serialVersionUID = 1L;

    private AuthenticationPendingSignal() {
        super(
                "The attributes principal and role are unavailable before authentication; Sluice calls the resolver"
                        + " again after it",
                null,
                false,
                false);
    }

    /** Throws the signal undeclared, because it passes through {@code Call} and {@code Function}. */
    @SuppressWarnings({"unchecked", "DoNotCallSuggester"}) // T is erased, and throwing is the purpose.
    static <T extends Throwable> void raise() throws T {
        throw (T) new AuthenticationPendingSignal();
    }
}
