package io.sluice.runtime.spi;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One application bean. Its instance is created on first use. */
public interface BeanHandle {
    /** Returns the bean name, or null if the bean has none. */
    @Nullable
    String getName();

    Class<?> getBeanClass();

    /** Returns the bean types, with their type arguments. */
    Set<Type> getTypes();

    /**
     * Returns whether the bean's methods can read only their arguments: it has no injection point, no interceptor and
     * no scope that is specific to a request.
     */
    boolean isSelfContained();

    /** Returns a reference to the bean, which may be a client proxy. */
    Object getReference();

    /** Returns the object on which to invoke {@code method}, which need not be public. */
    Object getInvocationTarget(Method method);
}
