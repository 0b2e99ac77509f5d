package io.sluice.runtime.context;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP request and the resources that enclose a call.
 *
 * @param exchange null outside a request
 * @param request null outside a request, and on every thread but the one that serves it
 * @param copiedValues the request's values by attribute name, for other threads; a server reuses its request objects
 *     after a request ends
 * @param via the names of the enclosing resources, innermost first
 */
public record CallContext(
        @Nullable HttpExchange exchange,
        @Nullable RequestView request,
        Map<String, List<String>> copiedValues,
        List<String> via) {
    static final CallContext EMPTY = new CallContext(null, null, Map.of(), List.of());

    /** Returns the context of the thread that serves {@code request}. */
    public static CallContext of(HttpExchange exchange, RequestView request, List<String> via) {
        return new CallContext(exchange, request, Map.of(), via);
    }

    /** Returns the context of the calls that the resource {@code resourceName} makes. */
    public CallContext withEnclosingResource(String resourceName) {
        if (via.isEmpty()) {
            return new CallContext(exchange, request, copiedValues, List.of(resourceName));
        }
        List<String> extendedVia = new ArrayList<>(via.size() + 1);
        extendedVia.add(resourceName);
        extendedVia.addAll(via);
        return new CallContext(exchange, request, copiedValues, extendedVia);
    }

    /** Returns whether {@link #request} belongs to a request that has ended, and so must not be read. */
    boolean isStale() {
        return request != null && exchange != null && exchange.isCompleted();
    }
}
