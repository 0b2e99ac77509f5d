package io.sluice.runtime.validation;

import org.jspecify.annotations.Nullable;

/**
 * One {@code @Guarded} method of an {@link ApplicationModel}.
 *
 * @param resourceName the name that rules match
 * @param displayName the class and method name, for messages
 * @param ejb whether it is a method of an EJB
 * @param returnsStage whether it returns a {@code CompletionStage} or a {@code CompletableFuture}
 * @param handlesRejections whether an {@code onReject} or {@code fallback} handler catches all of its rejections
 * @param supportsPool whether it can run on a worker thread of a rule's {@code pool}
 * @param argumentPathValidator checks {@code arg:} attributes against its parameter types
 */
public record MethodModel(
        String resourceName,
        String displayName,
        boolean ejb,
        boolean returnsStage,
        boolean handlesRejections,
        boolean supportsPool,
        ArgumentPathValidator argumentPathValidator) {

    /** Resolves argument paths on demand. They cannot be listed, since the graph of property types may have cycles. */
    @FunctionalInterface
    public interface ArgumentPathValidator {
        /** Returns why the method has no value at {@code path}, such as {@code 0.tenantId}, or null if it has one. */
        @Nullable
        String findError(String path);
    }
}
