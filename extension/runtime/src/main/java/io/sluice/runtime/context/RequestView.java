package io.sluice.runtime.context;

import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Read access to an HTTP request, as the application sees it. Only the thread that serves the request may use it.
 *
 * <p>Before authentication, the identity of the user is <em>withheld</em>: reading it throws
 * {@link AuthenticationPendingSignal} and records the access. Application code may catch {@code Throwable}, so the
 * record decides, through {@link #checkNoWithheldAccess}, whether a value that it computed can be used.
 */
public abstract class RequestView {
    /** The JAX-RS request property in which an application without a servlet container sets the peer address. */
    public static final String PEER_PROPERTY = "io.sluice.peer";

    private boolean identityWithheld;
    private boolean withheldIdentityAccessed;

    /** Returns the IP address of the other end of the connection, or null if it is unknown. */
    public abstract @Nullable String getPeerAddress();

    public abstract List<String> getHeaderValues(String name);

    /** Returns the decoded values of the query parameter {@code name}. */
    public abstract List<String> getQueryValues(String name);

    public abstract @Nullable String getPathVariable(String name);

    public abstract @Nullable String getCookieValue(String name);

    /** Returns the container's user principal, for {@link #getPrincipal}. */
    protected abstract @Nullable Principal readPrincipal();

    /** Returns whether the container's user has {@code role}, for {@link #hasRole}. */
    protected abstract boolean isUserInRole(String role);

    public final @Nullable Principal getPrincipal() {
        checkIdentityAvailable();
        return readPrincipal();
    }

    public final boolean hasRole(String role) {
        checkIdentityAvailable();
        return isUserInRole(role);
    }

    /** Starts or stops withholding the identity, and clears the record of accesses. */
    public final void setIdentityWithheld(boolean withheld) {
        identityWithheld = withheld;
        withheldIdentityAccessed = false;
    }

    /** Throws {@link AuthenticationPendingSignal} if the identity was read while it was withheld. */
    public final void checkNoWithheldAccess() {
        if (withheldIdentityAccessed) {
            AuthenticationPendingSignal.raise();
        }
    }

    private void checkIdentityAvailable() {
        if (identityWithheld) {
            withheldIdentityAccessed = true;
            AuthenticationPendingSignal.raise();
        }
    }
}
