package io.sluice.runtime.attribute;

import java.io.Serial;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads one {@code arg:} attribute of one method: a parameter, followed by a path of properties. */
public final class ArgumentAccessor {
    private static final MethodType GETTER_TYPE = MethodType.methodType(Object.class, Object.class);

    private final int parameterIndex;
    private final MethodHandle[] getters;

    /** Thrown when a path does not resolve against a method. The message is part of a validation error. */
    public static final class InvalidPathException extends Exception {
        @Serial
        private static final long serialVersionUID = 1L;

        InvalidPathException(String message) {
            super(message, null, false, false);
        }
    }

    private record Property(MethodHandle getter, Type type) {}

    private ArgumentAccessor(int parameterIndex, List<MethodHandle> getters) {
        this.parameterIndex = parameterIndex;
        this.getters =
                getters.stream().map(getter -> getter.asType(GETTER_TYPE)).toArray(MethodHandle[]::new);
    }

    /** Resolves {@code path}, such as {@code 0.tenantId}, against the declared parameter types of {@code method}. */
    public static ArgumentAccessor of(Method method, String path) throws InvalidPathException {
        List<String> segments = List.of(path.split("\\.", -1));
        int parameterIndex = Integer.parseInt(segments.getFirst());
        if (parameterIndex >= method.getParameterCount()) {
            throw new InvalidPathException(
                    method.getName() + " has " + method.getParameterCount() + " parameter(s), and indexes start at 0");
        }
        Type type = method.getGenericParameterTypes()[parameterIndex];
        Class<?> rawType = method.getParameterTypes()[parameterIndex];
        List<MethodHandle> getters = new ArrayList<>();
        for (String name : segments.subList(1, segments.size())) {
            Property property =
                    Map.class.isAssignableFrom(rawType) ? resolveMapEntry(type, name) : resolveProperty(rawType, name);
            getters.add(property.getter());
            type = property.type();
            rawType = getRawType(type);
        }
        if (inheritsObjectToString(rawType)) {
            throw new InvalidPathException(rawType.getSimpleName()
                    + " has no toString() of its own, so every call would have a different value; name one of its"
                    + " properties: " + String.join(", ", listPropertyNames(rawType)));
        }
        return new ArgumentAccessor(parameterIndex, getters);
    }

    /** Returns the attribute's values in {@code arguments}; none if the path passes through null. */
    public List<String> readValues(@Nullable Object[] arguments) {
        Object value = arguments[parameterIndex];
        try {
            for (int i = 0; i < getters.length && value != null; i++) {
                value = (Object) getters[i].invokeExact(value);
            }
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable checked) {
            throw new UndeclaredThrowableException(checked);
        }
        return AttributeValues.of(value);
    }

    private static Property resolveMapEntry(Type mapType, String mapKey) throws InvalidPathException {
        Type valueType = mapType instanceof ParameterizedType generic && generic.getActualTypeArguments().length == 2
                ? generic.getActualTypeArguments()[1]
                : Object.class;
        try {
            MethodHandle get = MethodHandles.publicLookup().findVirtual(Map.class, "get", GETTER_TYPE);
            return new Property(MethodHandles.insertArguments(get, 1, mapKey), valueType);
        } catch (ReflectiveOperationException e) {
            throw new InvalidPathException(e.toString());
        }
    }

    private static Property resolveProperty(Class<?> owner, String name) throws InvalidPathException {
        try {
            for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
                for (Method method : type.isInterface() ? type.getMethods() : type.getDeclaredMethods()) {
                    if (isGetter(method)
                            && (method.getName().equals(name)
                                    || getPropertyName(method).equals(name))) {
                        method.trySetAccessible();
                        return new Property(MethodHandles.lookup().unreflect(method), method.getGenericReturnType());
                    }
                }
                for (Field field : type.getDeclaredFields()) {
                    if (field.getName().equals(name) && !Modifier.isStatic(field.getModifiers())) {
                        field.trySetAccessible();
                        return new Property(MethodHandles.lookup().unreflectGetter(field), field.getGenericType());
                    }
                }
            }
        } catch (IllegalAccessException e) {
            throw new InvalidPathException("the property '" + name + "' of " + owner.getSimpleName()
                    + " is not accessible; open its package to the module io.sluice.cdi");
        }
        Set<String> propertyNames = listPropertyNames(owner);
        throw new InvalidPathException(owner.getSimpleName() + " has no property '" + name + "'"
                + (propertyNames.isEmpty() ? "" : "; it has " + String.join(", ", propertyNames)));
    }

    private static Set<String> listPropertyNames(Class<?> owner) {
        Set<String> names = new TreeSet<>();
        Arrays.stream(owner.getMethods())
                .filter(ArgumentAccessor::isGetter)
                .forEach(getter -> names.add(getPropertyName(getter)));
        Arrays.stream(owner.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .forEach(field -> names.add(field.getName()));
        names.removeAll(Set.of("hashCode", "toString"));
        return names;
    }

    private static boolean isGetter(Method method) {
        return method.getParameterCount() == 0
                && method.getReturnType() != void.class
                && method.getDeclaringClass() != Object.class
                && !method.isBridge()
                && !Modifier.isStatic(method.getModifiers());
    }

    private static String getPropertyName(Method getter) {
        String name = getter.getName();
        String suffix = name.replaceFirst("^(get|is)(?=\\p{Lu})", "");
        return suffix.equals(name) ? name : Character.toLowerCase(suffix.charAt(0)) + suffix.substring(1);
    }

    private static Class<?> getRawType(Type type) {
        return switch (type) {
            case Class<?> rawType -> rawType;
            case ParameterizedType generic -> getRawType(generic.getRawType());
            default -> Object.class;
        };
    }

    private static boolean inheritsObjectToString(Class<?> type) {
        // Primitive, array and interface types also have the abstract modifier.
        if (type == Object.class || Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        return Arrays.stream(type.getMethods())
                .anyMatch(method -> method.getName().equals("toString") && method.getDeclaringClass() == Object.class);
    }
}
