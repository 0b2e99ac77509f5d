package io.sluice.cdi.compat;

import io.sluice.runtime.method.GuardedMethod;
import java.util.List;

/** Workarounds for bean discovery, generated subclasses and interceptor order. */
public final class CdiWorkarounds {
    private CdiWorkarounds() {}

    /** Returns whether {@link ExceptionMapperInterceptor} is needed. Jersey exposes the mapped exception itself. */
    @Workaround(
            servers = {"WildFly 39", "Open Liberty 26"},
            test = "exceptions.ExceptionMappingIT")
    public static boolean requiresMapperInterceptor() {
        return OptionalApi.REST.isPresent() && !OptionalApi.JERSEY.isPresent();
    }

    /** Returns whether interceptors apply to a resource class that is not a bean, which is true only on Jersey. */
    @Workaround(
            servers = {"Payara 7", "Jersey 4"},
            test = "naming.EndpointNamingIT")
    public static boolean interceptsUnscopedResources() {
        return OptionalApi.JERSEY.isPresent();
    }

    /**
     * Returns whether a guarded type must be recorded at {@code ProcessAnnotatedType}, because its
     * {@code ProcessInjectionTarget} event is too late or missing. WildFly fires it for a message-driven bean only
     * after deployment validation, and a REST Client interface has none.
     */
    @Workaround(servers = "WildFly 39", test = "ejb.MessageDrivenBeanIT")
    public static boolean requiresEarlyDiscovery(GuardedMethod.Kind kind, boolean registeredRestClient) {
        return kind == GuardedMethod.Kind.EJB || registeredRestClient;
    }

    /** Returns the application's own class, if {@code type} is a subclass that the container generated from it. */
    @Workaround(
            servers = {"Weld 6", "Payara 7"},
            test = "ejb.EjbIT")
    public static Class<?> getApplicationClass(Class<?> type) {
        boolean generated = type.isSynthetic()
                || type.getName().contains("$$")
                || type.getName().endsWith("_Serializable");
        return generated && type.getSuperclass() != null ? getApplicationClass(type.getSuperclass()) : type;
    }

    /**
     * Moves {@code interceptor} to the end of the enabled {@code interceptors}. Payara inserts its Fault Tolerance
     * interceptor by the priorities that classes declare, and so ignores a raised one. The list is modified only if
     * necessary, because a moved interceptor loses its priority, by which Open Liberty later sorts its own.
     */
    @Workaround(
            servers = {"Payara 7", "Open Liberty 26"},
            test = "interop.FaultTolerancePriorityIT")
    public static void moveInterceptorLast(List<Class<?>> interceptors, Class<?> interceptor) {
        if (interceptors.getLast() != interceptor) {
            interceptors.remove(interceptor);
            interceptors.add(interceptor);
        }
    }
}
