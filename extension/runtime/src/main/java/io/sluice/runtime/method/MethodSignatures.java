package io.sluice.runtime.method;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;

/** Compares the signatures of methods in one type hierarchy. */
public final class MethodSignatures {
    private MethodSignatures() {}

    /** Returns whether {@code method} has the name of {@code other}, and the same or narrower parameter types. */
    public static boolean isSameOrNarrower(Method method, Method other) {
        if (!method.getName().equals(other.getName()) || method.getParameterCount() != other.getParameterCount()) {
            return false;
        }
        Class<?>[] types = method.getParameterTypes();
        Class<?>[] otherTypes = other.getParameterTypes();
        return IntStream.range(0, types.length).allMatch(i -> otherTypes[i].isAssignableFrom(types[i]));
    }

    /** Returns whether one of {@code candidates} overrides {@code method}. */
    public static boolean isOverridden(Method method, Set<Method> candidates) {
        Class<?> declaringClass = method.getDeclaringClass();
        boolean generic = !Arrays.equals(method.getParameterTypes(), method.getGenericParameterTypes());
        return candidates.stream()
                .filter(candidate -> candidate.getDeclaringClass() != declaringClass
                        && declaringClass.isAssignableFrom(candidate.getDeclaringClass()))
                .anyMatch(candidate ->
                        isSameOrNarrower(candidate, method) && (generic || isSameOrNarrower(method, candidate)));
    }
}
