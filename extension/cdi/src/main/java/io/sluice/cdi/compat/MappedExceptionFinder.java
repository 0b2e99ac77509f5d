package io.sluice.cdi.compat;

import io.sluice.jaxrs.JaxRsContainer;
import io.sluice.runtime.outcome.ExceptionInfo;
import io.sluice.runtime.outcome.HttpStatuses;
import io.sluice.runtime.spi.HttpStatusReader;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.UriInfo;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the exception that was mapped to a response. JAX-RS has no API for this. An interceptor on each resource method
 * would slow down every request, and would miss exceptions from filters, entity readers and classes that are not beans.
 *
 * <p>Jersey exposes the exception. On RESTEasy, {@link ExceptionMapperInterceptor} reports it, and the call stack shows
 * whether there was one that no mapper reported.
 */
final class MappedExceptionFinder {
    private static final int MAX_STACK_FRAMES = 32;
    private static final @Nullable Class<?> JERSEY_URI_INFO = OptionalApi.JERSEY.getMarkerType();
    private static final @Nullable MethodHandle GET_MAPPED_THROWABLE =
            JERSEY_URI_INFO == null ? null : findJerseyAccessor(JERSEY_URI_INFO);

    private MappedExceptionFinder() {}

    /** Implements {@link JaxRsContainer#findMappedException}. */
    static @Nullable ExceptionInfo findException(
            ContainerRequestContext request,
            int status,
            @Nullable Throwable reportedException,
            boolean countsFailures,
            HttpStatusReader statusReader) {
        if (JERSEY_URI_INFO != null
                && GET_MAPPED_THROWABLE != null
                && JERSEY_URI_INFO.isInstance(request.getUriInfo())) {
            Throwable exception = getJerseyException(GET_MAPPED_THROWABLE, request.getUriInfo());
            return exception == null ? null : ExceptionInfo.of(exception, statusReader);
        }
        if (reportedException != null) {
            return ExceptionInfo.of(reportedException, statusReader);
        }
        boolean affectsOutcome = HttpStatuses.isOverload(status) || (countsFailures && status < 400);
        return affectsOutcome && isRestEasyWritingException() ? new ExceptionInfo(null, status) : null;
    }

    @Workaround(
            servers = {"Payara 7", "Jersey 4"},
            test = "exceptions.ExceptionMappingIT")
    private static @Nullable Throwable getJerseyException(MethodHandle accessor, UriInfo uriInfo) {
        try {
            return (Throwable) accessor.invokeExact(uriInfo);
        } catch (Throwable e) {
            throw new IllegalStateException("Jersey's ExtendedUriInfo.getMappedThrowable failed", e);
        }
    }

    @Workaround(
            servers = {"WildFly 39", "Open Liberty 26"},
            test = "exceptions.ExceptionMappingIT")
    private static boolean isRestEasyWritingException() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(MAX_STACK_FRAMES)
                        .filter(frame -> frame.getClassName().endsWith(".SynchronousDispatcher"))
                        .findFirst()
                        .filter(frame -> frame.getMethodName().contains("Exception"))
                        .isPresent());
    }

    private static MethodHandle findJerseyAccessor(Class<?> uriInfoType) {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(uriInfoType, "getMappedThrowable", MethodType.methodType(Throwable.class))
                    .asType(MethodType.methodType(Throwable.class, UriInfo.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of Jersey has no ExtendedUriInfo.getMappedThrowable", e);
        }
    }
}
