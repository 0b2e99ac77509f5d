package io.sluice.jaxrs.route;

import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The names of all endpoints that are reachable from a set of root resource classes. */
public final class EndpointListing {
    private record Visit(Class<?> type, RouteNode node) {}

    private final @Nullable Function<Class<?>, List<Class<?>>> subtypeFinder;
    private final Map<Class<?>, ResourceClass> resourceClasses = new HashMap<>();
    private final Set<Visit> visited = new HashSet<>();
    private final Set<String> endpointNames = new HashSet<>();
    private final Set<String> unresolvedPrefixes = new HashSet<>();

    private EndpointListing(@Nullable Function<Class<?>, List<Class<?>>> subtypeFinder) {
        this.subtypeFinder = subtypeFinder;
    }

    /**
     * Lists the endpoints of {@code rootClasses}. A class without {@code @Path} adds none.
     *
     * @param subtypeFinder returns the classes that a locator may return for its declared type; null if the
     *     application's classes cannot be listed
     */
    public static EndpointListing of(
            Collection<Class<?>> rootClasses, @Nullable Function<Class<?>, List<Class<?>>> subtypeFinder) {
        EndpointListing listing = new EndpointListing(subtypeFinder);
        for (Class<?> type : rootClasses) {
            if (listing.getResourceClass(type).rootTemplate() instanceof PathTemplate rootTemplate) {
                listing.visitClass(type, new RouteNode(rootTemplate));
            }
        }
        return listing;
    }

    public Set<String> getEndpointNames() {
        return endpointNames;
    }

    /** Returns the path templates below which a locator may return classes that are not known. */
    public Set<String> getUnresolvedPrefixes() {
        return unresolvedPrefixes;
    }

    private void visitClass(Class<?> type, RouteNode node) {
        if (!visited.add(new Visit(type, node))) {
            return;
        }
        ResourceClass resourceClass = getResourceClass(type);
        resourceClass.resourceMethods().values().stream()
                .flatMap(List::stream)
                .forEach(resourceMethod -> endpointNames.addAll(node.getEndpointNames(resourceMethod)));
        for (ResourceClass.Locator locator : resourceClass.locators()) {
            RouteNode child = node.followLocator(locator);
            if (child.isDeeperThan(node)) {
                visitClass(locator.targetType(), child);
                if (hasUnknownSubtypes(locator.targetType())) {
                    unresolvedPrefixes.add(child.getTemplate());
                } else if (subtypeFinder != null) {
                    subtypeFinder.apply(locator.targetType()).forEach(subtype -> visitClass(subtype, child));
                }
            }
        }
    }

    private boolean hasUnknownSubtypes(Class<?> type) {
        if (subtypeFinder != null) {
            return type.getName().startsWith("java.");
        }
        ResourceClass resourceClass = getResourceClass(type);
        return (resourceClass.resourceMethods().isEmpty()
                        && resourceClass.locators().isEmpty())
                || (!type.isInterface() && Modifier.isAbstract(type.getModifiers()));
    }

    private ResourceClass getResourceClass(Class<?> type) {
        return resourceClasses.computeIfAbsent(type, ResourceClass::read);
    }
}
