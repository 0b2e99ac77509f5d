package io.sluice.cdi.compat;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks code that only some servers need. It can be removed when {@link #test} passes on them without it. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Workaround {
    /** The name and version of each server that needs it, such as {@code WildFly 39}. */
    String[] servers();

    /** The test class that covers it, relative to {@code io.sluice.suite} in {@code tck-tests/suite}. */
    String test();
}
