package io.sluice.runtime.method;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The elements of one {@code @Guarded} annotation.
 *
 * @param resourceName blank for the default name
 * @param onRejectName empty if there is no such handler
 * @param fallbackName empty if there is no such handler
 * @param handlerClass null if the guarded class declares the handlers
 */
public record GuardOptions(
        String resourceName,
        String onRejectName,
        String fallbackName,
        @Nullable Class<?> handlerClass,
        List<Class<? extends Throwable>> ignoredExceptions) {}
