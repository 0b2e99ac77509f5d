package io.sluice.cdi;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Applies the rules of a resource to a method. It can annotate a method, a class, a stereotype or a REST Client
 * interface. An annotation on a method overrides the one on its class.
 *
 * <p>A method that returns a {@code CompletionStage} is guarded until the stage completes. It never blocks its caller,
 * who receives a rejection as a failed stage.
 */
@Documented
@Inherited
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Guarded {
    /** The resource name. The default is {@code SimpleClassName.method}. */
    @Nonbinding
    String value() default "";

    /**
     * The method that handles a rejected call. It has the same parameters, optionally followed by the exception, or the
     * exception as its only parameter.
     */
    @Nonbinding
    String onReject() default "";

    /** The method that handles a failed call, and a rejected one if {@link #onReject} is unset. It has that signature. */
    @Nonbinding
    String fallback() default "";

    /** The bean that declares {@link #onReject} and {@link #fallback}. The default is the guarded bean. */
    @Nonbinding
    Class<?> handlers() default void.class;

    /** Exceptions that indicate a caller error. They do not count as failures, and do not trigger the fallback. */
    @Nonbinding
    Class<? extends Throwable>[] ignore() default {};
}
