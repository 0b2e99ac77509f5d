package io.sluice.runtime.validation;

import io.sluice.rule.ValidationError;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The facts about an application that rules are validated against. It refers to no container and to no loaded class,
 * so it can be built from CDI's discovery, from a build-time index or from an archive.
 *
 * @param guardedMethods the {@code @Guarded} methods of beans, EJBs and REST Clients
 * @param endpoints the resource names of the JAX-RS endpoints, such as <code>GET /orders/{id}</code>
 * @param unresolvedLocatorPaths the path templates of the sub-resource locators whose result classes are unknown; any
 *     endpoint may exist below them
 * @param beanNames the names of all named beans
 * @param resolverBeanNames the subset of {@code beanNames} that a {@code bean:} attribute can use
 * @param declaredRoles the roles in {@code @DeclareRoles} and {@code @RolesAllowed}
 * @param servesHttp whether JAX-RS or the Servlet API is present
 * @param declarationErrors the errors in the application's own {@code @Guarded} annotations and handlers
 */
public record ApplicationModel(
        List<MethodModel> guardedMethods,
        Set<String> endpoints,
        Set<String> unresolvedLocatorPaths,
        Set<String> beanNames,
        Set<String> resolverBeanNames,
        Set<String> declaredRoles,
        boolean servesHttp,
        List<ValidationError> declarationErrors) {

    /** Copies the collections, and sorts the sets, so that messages do not depend on the order of discovery. */
    public ApplicationModel {
        guardedMethods = List.copyOf(guardedMethods);
        endpoints = copySorted(endpoints);
        unresolvedLocatorPaths = copySorted(unresolvedLocatorPaths);
        beanNames = copySorted(beanNames);
        resolverBeanNames = copySorted(resolverBeanNames);
        declaredRoles = copySorted(declaredRoles);
        declarationErrors = List.copyOf(declarationErrors);
    }

    /** Returns whether the application may have endpoints that {@link #endpoints} does not list. */
    boolean hasUnresolvedLocators() {
        return !unresolvedLocatorPaths.isEmpty();
    }

    private static Set<String> copySorted(Set<String> names) {
        return Collections.unmodifiableSet(new TreeSet<>(names));
    }
}
