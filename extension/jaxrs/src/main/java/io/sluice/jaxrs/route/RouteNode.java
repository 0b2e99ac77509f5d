package io.sluice.jaxrs.route;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A path template at which a resource class is mounted: as a root, or through locators. Locators can form a cycle, so
 * the second use of a locator on one path leads to the node of its first use. This bounds the number of endpoint names.
 */
final class RouteNode {
    private static final int MAX_LOCATOR_DEPTH = 8;

    private final String template;
    private final @Nullable RouteNode parent;
    private final @Nullable Method locatorMethod;
    private final int depth;
    private final Map<Method, RouteNode> children = new ConcurrentHashMap<>();

    RouteNode(PathTemplate rootTemplate) {
        this(rootTemplate.text(), null, null);
    }

    private RouteNode(String template, @Nullable RouteNode parent, @Nullable Method locatorMethod) {
        this.template = template;
        this.parent = parent;
        this.locatorMethod = locatorMethod;
        depth = parent == null ? 0 : parent.depth + 1;
    }

    String getTemplate() {
        return template;
    }

    /** Returns the endpoint names of {@code resourceMethod} at this node, in the order of its HTTP methods. */
    List<String> getEndpointNames(ResourceClass.ResourceMethod resourceMethod) {
        String path = template + resourceMethod.path();
        return resourceMethod.httpMethods().stream()
                .map(httpMethod -> httpMethod + " " + (path.isEmpty() ? "/" : path))
                .toList();
    }

    RouteNode followLocator(ResourceClass.Locator locator) {
        return children.computeIfAbsent(locator.method(), method -> {
            for (RouteNode ancestor = this; ancestor != null; ancestor = ancestor.parent) {
                if (method.equals(ancestor.locatorMethod)) {
                    return ancestor;
                }
            }
            return depth == MAX_LOCATOR_DEPTH
                    ? this
                    : new RouteNode(template + locator.template().text(), this, method);
        });
    }

    boolean isDeeperThan(RouteNode other) {
        return depth > other.depth;
    }
}
