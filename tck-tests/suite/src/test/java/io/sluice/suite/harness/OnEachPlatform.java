package io.sluice.suite.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a test class of the suite, or a test method that requires more capabilities than its class. A test method may
 * declare a {@link Host} parameter.
 */
@ExtendWith(HostExtension.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface OnEachPlatform {
    /** The capabilities that the test requires. It is skipped on a platform that lacks one. */
    Capability[] with() default {};
}
