package io.sluice.cdi.discovery;

import io.sluice.cdi.Guarded;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.method.HandlerMethods;
import io.sluice.runtime.method.MethodSignatures;
import io.sluice.runtime.spi.BeanResolver;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The guarded methods of one class or REST Client interface.
 *
 * @param placementErrors an error for each {@link Guarded} annotation that no interceptor can apply
 */
public record GuardedType(
        Class<?> type, GuardedMethod.Kind kind, List<GuardedMethod> methods, List<ValidationError> placementErrors) {
    private static final String REST_CLIENT_ANNOTATION =
            "org.eclipse.microprofile.rest.client.inject.RegisterRestClient";
    private static final Set<String> EJB_ANNOTATIONS = Set.of(
            "jakarta.ejb.Stateless", "jakarta.ejb.Stateful", "jakarta.ejb.Singleton", "jakarta.ejb.MessageDriven");
    private static final Set<String> CALLBACK_ANNOTATIONS =
            Set.of("jakarta.inject.Inject", "jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");

    public static GuardedType read(AnnotatedType<?> annotatedType, BeanManager beanManager) {
        Class<?> type = annotatedType.getJavaClass();
        AnnotationList typeAnnotations = AnnotationList.of(annotatedType.getAnnotations(), beanManager);
        GuardedMethod.Kind kind = type.isInterface()
                ? GuardedMethod.Kind.REST_CLIENT
                : typeAnnotations.containsAny(EJB_ANNOTATIONS) ? GuardedMethod.Kind.EJB : GuardedMethod.Kind.BEAN;
        Map<Method, AnnotationList> annotationsByMethod = readMethodAnnotations(annotatedType, beanManager);
        List<GuardedMethod> methods = new ArrayList<>();
        Set<Method> explicitlyGuarded = new HashSet<>();
        List<ValidationError> placementErrors = new ArrayList<>();
        annotationsByMethod.forEach((method, methodAnnotations) -> {
            AnnotationList effectiveAnnotations = methodAnnotations.concat(typeAnnotations);
            Guarded guarded = findGuarded(effectiveAnnotations);
            if (guarded == null || MethodSignatures.isOverridden(method, annotationsByMethod.keySet())) {
                return;
            }
            boolean explicit = findGuarded(methodAnnotations) != null;
            if (explicit) {
                explicitlyGuarded.add(method);
            }
            if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0) {
                if (explicit) {
                    placementErrors.add(createError(
                            type, method, "a private or static method cannot be intercepted; remove that modifier"));
                }
            } else if (explicit || isBusinessMethod(method, methodAnnotations, kind)) {
                methods.add(GuardedMethodFactory.create(type, kind, method, guarded, effectiveAnnotations));
            }
        });
        // An annotation on the class does not apply to the handlers of its methods.
        List<Method> handlers =
                methods.stream().flatMap(GuardedType::findLocalHandlers).toList();
        methods.removeIf(candidate ->
                !explicitlyGuarded.contains(candidate.method()) && isHandler(candidate.method(), handlers));
        methods.sort(
                Comparator.comparing(guardedMethod -> guardedMethod.method().toString()));
        if (kind != GuardedMethod.Kind.REST_CLIENT) {
            placementErrors.addAll(findInterfaceErrors(type, methods));
        }
        return new GuardedType(type, kind, List.copyOf(methods), List.copyOf(placementErrors));
    }

    static boolean isRestClient(Class<?> type) {
        return type.isInterface()
                && Arrays.stream(type.getAnnotations())
                        .anyMatch(annotation ->
                                annotation.annotationType().getName().equals(REST_CLIENT_ANNOTATION));
    }

    /** Returns all validation errors in the type's annotations and handlers. */
    public List<ValidationError> validate(BeanResolver beanResolver) {
        List<ValidationError> errors = new ArrayList<>(placementErrors);
        for (GuardedMethod guardedMethod : methods) {
            HandlerMethods.of(guardedMethod)
                    .validate(beanResolver)
                    .forEach(message -> errors.add(createError(type, guardedMethod.method(), message)));
        }
        return errors;
    }

    /** Returns the declaration of {@code invokedMethod}, which may be a bridge or interface method; null if unguarded. */
    public @Nullable GuardedMethod findMethod(Method invokedMethod) {
        GuardedMethod implementation = null;
        for (GuardedMethod guardedMethod : methods) {
            if (MethodSignatures.isSameOrNarrower(guardedMethod.method(), invokedMethod)) {
                if (MethodSignatures.isSameOrNarrower(invokedMethod, guardedMethod.method())) {
                    return guardedMethod;
                }
                if (invokedMethod.isBridge() || Modifier.isAbstract(invokedMethod.getModifiers())) {
                    implementation = guardedMethod;
                }
            }
        }
        return implementation;
    }

    private static Map<Method, AnnotationList> readMethodAnnotations(
            AnnotatedType<?> annotatedType, BeanManager beanManager) {
        Map<Method, AnnotationList> annotationsByMethod = new HashMap<>();
        if (annotatedType.getJavaClass().isInterface()) {
            for (Method method : annotatedType.getJavaClass().getMethods()) {
                annotationsByMethod.put(method, AnnotationList.of(List.of(method.getAnnotations()), beanManager));
            }
        }
        for (var method : annotatedType.getMethods()) {
            annotationsByMethod.put(method.getJavaMember(), AnnotationList.of(method.getAnnotations(), beanManager));
        }
        annotationsByMethod.keySet().removeIf(Method::isSynthetic);
        return annotationsByMethod;
    }

    private static @Nullable Guarded findGuarded(AnnotationList annotations) {
        return (Guarded) annotations.findByName(Guarded.class.getName());
    }

    /** Returns the handlers of {@code method} that are in its own class. */
    private static Stream<Method> findLocalHandlers(GuardedMethod method) {
        if (method.options().handlerClass() != null) {
            return Stream.empty();
        }
        HandlerMethods handlers = HandlerMethods.of(method);
        return Stream.concat(handlers.onReject().stream(), handlers.fallback().stream());
    }

    private static boolean isHandler(Method method, List<Method> handlers) {
        return handlers.stream()
                .anyMatch(handler -> handler.equals(method) || MethodSignatures.isOverridden(handler, Set.of(method)));
    }

    private static boolean isBusinessMethod(Method method, AnnotationList annotations, GuardedMethod.Kind kind) {
        boolean intercepted = switch (kind) {
            case BEAN -> true;
            case EJB -> Modifier.isPublic(method.getModifiers());
            case REST_CLIENT -> !method.isDefault() && !method.getName().equals("close");
        };
        return intercepted
                && !annotations.containsAny(CALLBACK_ANNOTATIONS)
                && Arrays.stream(Object.class.getDeclaredMethods())
                        .noneMatch(objectMethod -> MethodSignatures.isSameOrNarrower(objectMethod, method));
    }

    /** Returns an error for each method that has {@link Guarded} on an interface of {@code type}, but not in it. */
    private static List<ValidationError> findInterfaceErrors(Class<?> type, List<GuardedMethod> guardedMethods) {
        return Arrays.stream(type.getInterfaces())
                .filter(interfaceType -> !isRestClient(interfaceType))
                .flatMap(interfaceType -> Arrays.stream(interfaceType.getMethods()))
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .filter(method -> method.isAnnotationPresent(Guarded.class)
                        || method.getDeclaringClass().isAnnotationPresent(Guarded.class))
                .filter(method -> guardedMethods.stream()
                        .noneMatch(guardedMethod -> MethodSignatures.isSameOrNarrower(guardedMethod.method(), method)))
                .map(method -> createError(
                        type,
                        method,
                        "a bean does not inherit @Guarded from its interface "
                                + method.getDeclaringClass().getSimpleName() + "; annotate the bean class"))
                .toList();
    }

    private static ValidationError createError(Class<?> type, Method method, String message) {
        return new ValidationError(
                "@Guarded on " + type.getSimpleName() + "." + method.getName(), type.getName(), message);
    }
}
