package io.sluice.cdi.interceptor;

/** The bean that the interceptors inject. They hold its client proxy, so that a guarded bean can be passivated. */
public interface GuardRegistry {
    /** Returns the guards of the methods that are invoked on instances of {@code targetClass}. */
    TargetGuards getGuards(Class<?> targetClass);
}
