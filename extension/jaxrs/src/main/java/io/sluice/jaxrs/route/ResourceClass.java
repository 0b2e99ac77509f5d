package io.sluice.jaxrs.route;

import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The JAX-RS annotations of a class, including those that it inherits from superclasses and then from interfaces.
 *
 * @param rootTemplate the class's {@code @Path}; null for a class that is reachable only through locators
 * @param resourceMethods by Java method name
 * @param locators in matching order
 */
record ResourceClass(
        @Nullable PathTemplate rootTemplate,
        Map<String, List<ResourceMethod>> resourceMethods,
        List<Locator> locators) {
    /** A resource method. Some JAX-RS implementations allow it several HTTP methods. */
    record ResourceMethod(Method method, List<String> httpMethods, String path) {}

    /** A sub-resource locator, and the resource type that it declares. */
    record Locator(Method method, PathTemplate template, Class<?> targetType) {}

    static ResourceClass read(Class<?> type) {
        List<Class<?>> hierarchy = listHierarchy(type);
        Map<String, List<ResourceMethod>> resourceMethods = new HashMap<>();
        List<Locator> locators = new ArrayList<>();
        for (Method method : findAnnotatedMethods(hierarchy)) {
            PathTemplate template = readTemplate(method);
            List<String> httpMethods = readHttpMethods(method);
            if (httpMethods.isEmpty()) {
                locators.add(new Locator(method, template, getTargetType(method.getGenericReturnType())));
            } else {
                resourceMethods
                        .computeIfAbsent(method.getName(), _ -> new ArrayList<>())
                        .add(new ResourceMethod(method, httpMethods, template.text()));
            }
        }
        locators.sort(Comparator.comparing(Locator::template, PathTemplate.PRECEDENCE));
        PathTemplate rootTemplate = hierarchy.stream()
                .filter(supertype -> supertype.isAnnotationPresent(Path.class))
                .findFirst()
                .map(ResourceClass::readTemplate)
                .orElse(null);
        return new ResourceClass(rootTemplate, resourceMethods, locators);
    }

    /** Returns the resource method that {@code method} declares or implements, or null if there is none. */
    @Nullable
    ResourceMethod findResourceMethod(Method method) {
        return resourceMethods.getOrDefault(method.getName(), List.of()).stream()
                .filter(candidate -> overrides(method, candidate.method()) || overrides(candidate.method(), method))
                .findFirst()
                .orElse(null);
    }

    /** Returns {@code type}, its superclasses, and then their interfaces. */
    private static List<Class<?>> listHierarchy(Class<?> type) {
        List<Class<?>> hierarchy = new ArrayList<>();
        for (Class<?> supertype = type; supertype != null; supertype = supertype.getSuperclass()) {
            hierarchy.add(supertype);
        }
        for (int i = 0; i < hierarchy.size(); i++) {
            hierarchy.addAll(List.of(hierarchy.get(i).getInterfaces()));
        }
        return hierarchy;
    }

    /** Returns the first annotated declaration in {@code hierarchy} of each resource method and locator. */
    private static List<Method> findAnnotatedMethods(List<Class<?>> hierarchy) {
        Map<String, List<Method>> methodsByName = new LinkedHashMap<>();
        for (Class<?> type : hierarchy) {
            for (Method method : type.getDeclaredMethods()) {
                if (Modifier.isPublic(method.getModifiers())
                        && !method.isSynthetic()
                        && (method.isAnnotationPresent(Path.class)
                                || !readHttpMethods(method).isEmpty())) {
                    List<Method> overloads = methodsByName.computeIfAbsent(method.getName(), _ -> new ArrayList<>());
                    if (overloads.stream().noneMatch(overload -> overrides(overload, method))) {
                        overloads.add(method);
                    }
                }
            }
        }
        return methodsByName.values().stream().flatMap(List::stream).toList();
    }

    /** Compares the parameters of two methods that have the same name. */
    private static boolean overrides(Method method, Method superMethod) {
        if (method.getParameterCount() != superMethod.getParameterCount()) {
            return false;
        }
        Class<?>[] types = method.getParameterTypes();
        Class<?>[] superTypes = superMethod.getParameterTypes();
        Type[] genericSuperTypes = superMethod.getGenericParameterTypes();
        return IntStream.range(0, types.length)
                .allMatch(i -> types[i] == superTypes[i]
                        || (!(genericSuperTypes[i] instanceof Class) && superTypes[i].isAssignableFrom(types[i])));
    }

    private static PathTemplate readTemplate(AnnotatedElement element) {
        Path path = element.getAnnotation(Path.class);
        return PathTemplate.parse(path == null ? "" : path.value());
    }

    private static List<String> readHttpMethods(Method method) {
        return Arrays.stream(method.getAnnotations())
                .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
                .filter(Objects::nonNull)
                .map(HttpMethod::value)
                .toList();
    }

    /** Returns the resource type of a locator, which returns an instance or a {@code Class}. */
    private static Class<?> getTargetType(Type returnType) {
        return switch (returnType) {
            case Class<?> rawType -> rawType == Class.class ? Object.class : rawType;
            case ParameterizedType generic ->
                getTargetType(
                        generic.getRawType().equals(Class.class)
                                ? generic.getActualTypeArguments()[0]
                                : generic.getRawType());
            case WildcardType wildcard -> getTargetType(wildcard.getUpperBounds()[0]);
            default -> Object.class;
        };
    }
}
