package io.sluice.cdi.compat;

import jakarta.enterprise.inject.spi.Bean;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Workarounds for the implementations of MicroProfile REST Client. */
public final class RestClientWorkarounds {
    private static final String DETACHED_KEY = RestClientWorkarounds.class.getName();

    private RestClientWorkarounds() {}

    /** Returns a type of {@code bean}. The bean of a RESTEasy client has only its interface, and not {@code Object}. */
    @Workaround(servers = "WildFly 39", test = "interop.RestClientIT")
    public static Type getAnyBeanType(Bean<?> bean) {
        return bean.getTypes().contains(Object.class)
                ? Object.class
                : bean.getTypes().iterator().next();
    }

    /**
     * Returns whether an intercepted call is one to a REST Client. Its target is a proxy of the client interface or, on
     * Jersey, an object that does not implement that interface.
     */
    @Workaround(servers = "Payara 7", test = "interop.RestClientIT")
    public static boolean isClientCall(Class<?> targetClass, Method invokedMethod) {
        Class<?> declaringClass = invokedMethod.getDeclaringClass();
        return declaringClass.isInterface()
                && (Proxy.isProxyClass(targetClass)
                        || !declaringClass.isAssignableFrom(CdiWorkarounds.getApplicationClass(targetClass)));
    }

    /**
     * Runs {@code continuation} after the interceptor may have returned. By then a REST Client may have rewound its
     * interceptor chain, so that {@code proceed} reaches the guard a second time; see {@link #consumeRepeatedCall}.
     */
    @Workaround(servers = "WildFly 39", test = "interop.RestClientIT")
    public static @Nullable Object proceedDetached(InvocationContext context, Callable<@Nullable Object> continuation)
            throws Exception {
        context.getContextData().put(DETACHED_KEY, true);
        try {
            return continuation.call();
        } finally {
            context.getContextData().remove(DETACHED_KEY);
        }
    }

    /** Returns true, once, if {@code context} reaches the guard from within {@link #proceedDetached}. */
    public static boolean consumeRepeatedCall(InvocationContext context) {
        return context.getContextData().remove(DETACHED_KEY) != null;
    }
}
