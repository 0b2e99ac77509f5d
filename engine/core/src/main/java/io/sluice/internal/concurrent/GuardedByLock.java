package io.sluice.internal.concurrent;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the lock that a thread must hold to access the annotated field or to call the annotated method. It is
 * documentation only: static analysis cannot follow spin locks that are acquired in a loop.
 */
@Documented
@Retention(RetentionPolicy.SOURCE)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.TYPE})
public @interface GuardedByLock {
    /** The lock. On a type, it guards every mutable field that has no other annotation and is not volatile. */
    String value();
}
