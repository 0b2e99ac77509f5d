package io.sluice.cdi.discovery;

import io.sluice.cdi.compat.CdiWorkarounds;
import io.sluice.runtime.method.GuardedMethod;
import jakarta.annotation.security.DeclareRoles;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.interceptor.Interceptor;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Collects what the container reports about an application's classes. It is thread-safe, as the events require. */
public final class DiscoveredTypes {
    /** The role name that stands for any authenticated user. */
    private static final String ANY_AUTHENTICATED_ROLE = "**";

    private final Map<Class<?>, GuardedType> guardedTypes = new ConcurrentHashMap<>();
    private final Set<Class<?>> rootResources = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> pathInterfaces = ConcurrentHashMap.newKeySet();
    private final Set<String> declaredRoles = ConcurrentHashMap.newKeySet();
    private final Set<String> syntheticBeanNames = ConcurrentHashMap.newKeySet();
    private volatile boolean usesFaultTolerance;

    /** Records a type that has a {@code @Guarded} annotation. It may not become a bean. */
    public void addAnnotatedType(AnnotatedType<?> annotatedType, BeanManager beanManager) {
        GuardedType guardedType = GuardedType.read(annotatedType, beanManager);
        if (guardedType.methods().stream().anyMatch(GuardedMethod::insideFaultTolerance)) {
            usesFaultTolerance = true;
        }
        if (CdiWorkarounds.requiresEarlyDiscovery(guardedType.kind(), GuardedType.isRestClient(guardedType.type()))) {
            guardedTypes.put(guardedType.type(), guardedType);
        }
    }

    /** Records a class that the container instantiates: a bean, or a component such as a message listener. */
    public void addManagedType(AnnotatedType<?> annotatedType, BeanManager beanManager) {
        Class<?> type = annotatedType.getJavaClass();
        if (type.isInterface() || annotatedType.isAnnotationPresent(Interceptor.class)) {
            return;
        }
        GuardedType guardedType = GuardedType.read(annotatedType, beanManager);
        if (!guardedType.methods().isEmpty()
                || !guardedType.placementErrors().isEmpty()
                || guardedType.kind() == GuardedMethod.Kind.EJB) {
            guardedTypes.put(type, guardedType);
        }
        if (hasPathAnnotation(type)) {
            rootResources.add(type);
        }
        addRoles(annotatedType);
        annotatedType.getMethods().forEach(this::addRoles);
    }

    /** Records {@code type} if it belongs in {@link #getPathInterfaces}. */
    public void addIfPathInterface(Class<?> type) {
        if (type.isInterface() && hasPathAnnotation(type) && !GuardedType.isRestClient(type)) {
            pathInterfaces.add(type);
        }
    }

    /** Records the roles in the {@code @DeclareRoles} and {@code @RolesAllowed} annotations of {@code element}. */
    public void addRoles(Annotated element) {
        if (element.getAnnotation(DeclareRoles.class) instanceof DeclareRoles declared) {
            declaredRoles.addAll(List.of(declared.value()));
        }
        if (element.getAnnotation(RolesAllowed.class) instanceof RolesAllowed allowed) {
            declaredRoles.addAll(List.of(allowed.value()));
        }
    }

    /** Records the name of a synthetic bean. Its types may lack {@code Object}, so that no look-up lists it. */
    public void addSyntheticBeanName(String name) {
        syntheticBeanNames.add(name);
    }

    Collection<String> getSyntheticBeanNames() {
        return List.copyOf(syntheticBeanNames);
    }

    /** Returns the types that have guarded methods, and all EJBs. */
    public Collection<GuardedType> getGuardedTypes() {
        return List.copyOf(guardedTypes.values());
    }

    public Collection<Class<?>> getRootResources() {
        return List.copyOf(rootResources);
    }

    /** Returns the {@code @Path} interfaces other than REST Clients. A class that CDI never reports may implement one. */
    public Collection<Class<?>> getPathInterfaces() {
        return List.copyOf(pathInterfaces);
    }

    public Collection<String> getDeclaredRoles() {
        return declaredRoles.stream()
                .filter(role -> !role.equals(ANY_AUTHENTICATED_ROLE))
                .toList();
    }

    /** Returns whether any guard runs inside the Fault Tolerance interceptor. */
    public boolean usesFaultTolerance() {
        return usesFaultTolerance;
    }

    private static boolean hasPathAnnotation(Class<?> type) {
        return Arrays.stream(type.getAnnotations())
                        .anyMatch(annotation ->
                                annotation.annotationType().getName().equals("jakarta.ws.rs.Path"))
                || (type.getSuperclass() != null && hasPathAnnotation(type.getSuperclass()))
                || Arrays.stream(type.getInterfaces()).anyMatch(DiscoveredTypes::hasPathAnnotation);
    }
}
