package io.sluice.jaxrs;

import io.sluice.InvalidRulesException;
import io.sluice.runtime.outcome.ExceptionInfo;
import jakarta.ws.rs.container.ContainerRequestContext;
import org.jspecify.annotations.Nullable;

/** The information that the filters need and that the JAX-RS API does not provide. */
public interface JaxRsContainer {
    /** Throws {@link InvalidRulesException} if {@code resourceClass} has invalid guard annotations. */
    void validateResourceClass(Class<?> resourceClass);

    /** Returns whether {@code resourceClass} belongs to the JAX-RS implementation, and not to the application. */
    boolean isBuiltInResource(Class<?> resourceClass);

    /** Returns the peer address of the current request, which passed no servlet filter; null if it is unknown. */
    @Nullable
    String findPeerAddress();

    /**
     * Returns the exception that was mapped to the current response, or null if the endpoint returned that response.
     * The first response filter calls this.
     *
     * @param reportedException the exception that a mapper has just reported on this thread, if any
     * @param countsFailures whether an exception that was mapped to a status below 400 changes the outcome
     */
    @Nullable
    ExceptionInfo findMappedException(
            ContainerRequestContext request, int status, @Nullable Throwable reportedException, boolean countsFailures);
}
