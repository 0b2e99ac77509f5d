package io.sluice.jaxrs.route;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Maps requests to endpoints. It derives names from annotations alone, because JAX-RS implementations report different
 * templates for the same request.
 */
public final class EndpointResolver {
    private final Map<Class<?>, ResourceClass> resourceClasses = new ConcurrentHashMap<>();
    private final Map<Class<?>, RouteNode> rootNodes = new ConcurrentHashMap<>();

    /**
     * Returns the endpoints of {@code method} in {@code type}, or null if it has no JAX-RS annotations.
     *
     * @param endpointFactory creates an endpoint from its name, on first use
     */
    public <E> @Nullable MethodEndpoints<E> resolveEndpoints(
            Class<?> type, Method method, Function<String, E> endpointFactory) {
        ResourceClass resourceClass = getResourceClass(type);
        ResourceClass.ResourceMethod resourceMethod = resourceClass.findResourceMethod(method);
        if (resourceMethod == null) {
            return null;
        }
        RouteNode rootNode =
                resourceClass.rootTemplate() == null ? null : getRootNode(type, resourceClass.rootTemplate());
        return new MethodEndpoints<>(resourceMethod, rootNode, endpointFactory);
    }

    private ResourceClass getResourceClass(Class<?> type) {
        return resourceClasses.computeIfAbsent(type, ResourceClass::read);
    }

    private RouteNode getRootNode(Class<?> type, PathTemplate rootTemplate) {
        return rootNodes.computeIfAbsent(type, _ -> new RouteNode(rootTemplate));
    }

    /** Follows the locators from the root resource, which is last in {@code matchedResources}, to the first element. */
    private RouteNode resolveNode(List<Object> matchedResources, String path) {
        Class<?> type = matchedResources.getLast().getClass();
        PathTemplate rootTemplate = getResourceClass(type).rootTemplate() instanceof PathTemplate declared
                ? declared
                : PathTemplate.parse("");
        RouteNode node = getRootNode(type, rootTemplate);
        int pathIndex = Math.max(0, rootTemplate.matchPrefix(path, 0));
        for (Object subResource : matchedResources.reversed().subList(1, matchedResources.size())) {
            ResourceClass.Locator locator =
                    findLocator(getResourceClass(type).locators(), subResource, path, pathIndex);
            if (locator != null) {
                node = node.followLocator(locator);
                pathIndex = Math.max(pathIndex, locator.template().matchPrefix(path, pathIndex));
            }
            type = subResource.getClass();
        }
        return node;
    }

    /** Returns the first locator that matches by type and path, or else the first that matches by type. */
    private static ResourceClass.@Nullable Locator findLocator(
            List<ResourceClass.Locator> locators, Object subResource, String path, int pathIndex) {
        ResourceClass.Locator firstTypeMatch = null;
        for (ResourceClass.Locator locator : locators) {
            if (locator.targetType().isInstance(subResource)) {
                if (locator.template().matchPrefix(path, pathIndex) >= 0) {
                    return locator;
                }
                firstTypeMatch = firstTypeMatch == null ? locator : firstTypeMatch;
            }
        }
        return firstTypeMatch;
    }

    /** The endpoints of one resource method: one for each HTTP method, at each path where its class is mounted. */
    public final class MethodEndpoints<E> {
        private final ResourceClass.ResourceMethod resourceMethod;
        private final Function<String, E> endpointFactory;
        private final @Nullable RouteNode rootNode;
        private final Map<RouteNode, List<E>> endpointsByNode = new ConcurrentHashMap<>();
        private volatile @Nullable List<E> rootEndpoints;

        private MethodEndpoints(
                ResourceClass.ResourceMethod resourceMethod,
                @Nullable RouteNode rootNode,
                Function<String, E> endpointFactory) {
            this.resourceMethod = resourceMethod;
            this.endpointFactory = endpointFactory;
            this.rootNode = rootNode;
        }

        /** Returns the endpoint of a request that passed no locator, or null if the class is not a root resource. */
        public @Nullable E findRootEndpoint(String httpMethod) {
            List<E> endpoints = rootEndpoints;
            if (endpoints == null && rootNode != null) {
                endpoints = endpointsByNode.computeIfAbsent(rootNode, this::createEndpoints);
                rootEndpoints = endpoints;
            }
            return endpoints == null ? null : selectEndpoint(endpoints, httpMethod);
        }

        /**
         * Returns the endpoint of a request that passed locators.
         *
         * @param matchedResources the resource instances, with the root resource last
         * @param path the decoded request path, without matrix parameters
         */
        public E getSubResourceEndpoint(String httpMethod, List<Object> matchedResources, String path) {
            RouteNode node = resolveNode(matchedResources, path);
            return selectEndpoint(endpointsByNode.computeIfAbsent(node, this::createEndpoints), httpMethod);
        }

        private List<E> createEndpoints(RouteNode node) {
            return node.getEndpointNames(resourceMethod).stream()
                    .map(endpointFactory)
                    .toList();
        }

        // A GET method also serves HEAD.
        private E selectEndpoint(List<E> endpoints, String httpMethod) {
            if (endpoints.size() == 1) {
                return endpoints.getFirst();
            }
            List<String> httpMethods = resourceMethod.httpMethods();
            return endpoints.get(
                    Math.max(0, httpMethods.indexOf(httpMethods.contains(httpMethod) ? httpMethod : "GET")));
        }
    }
}
