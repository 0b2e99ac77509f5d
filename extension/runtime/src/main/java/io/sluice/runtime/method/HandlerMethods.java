package io.sluice.runtime.method;

import io.sluice.RejectedException;
import io.sluice.internal.parse.NameSuggester;
import io.sluice.runtime.spi.BeanResolver;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code onReject} and {@code fallback} methods whose signatures are compatible with one guarded method. Overloads
 * may accept different exception types.
 *
 * @param handlerClass the class in which the handlers are looked up
 */
public record HandlerMethods(
        GuardedMethod guardedMethod, Class<?> handlerClass, List<Method> onReject, List<Method> fallback) {
    public static HandlerMethods of(GuardedMethod guardedMethod) {
        GuardOptions options = guardedMethod.options();
        Method method = guardedMethod.method();
        Class<?> handlerClass = options.handlerClass() == null ? guardedMethod.owner() : options.handlerClass();
        List<Method> onReject = findCompatibleHandlers(method, handlerClass, options.onRejectName()).stream()
                .filter(handler -> acceptsRejections(handler, method))
                .toList();
        return new HandlerMethods(
                guardedMethod,
                handlerClass,
                onReject,
                findCompatibleHandlers(method, handlerClass, options.fallbackName()));
    }

    /**
     * Returns the handler for {@code exception}, or null if none accepts it. A handler that receives the method's
     * arguments takes precedence over one that does not, one with an exception parameter over one without, and a
     * subtype over its supertype.
     */
    public @Nullable Method selectHandler(Throwable exception) {
        Method selected = null;
        for (Method handler : exception instanceof RejectedException && !onReject.isEmpty() ? onReject : fallback) {
            if (getExceptionType(handler, guardedMethod.method()).isInstance(exception)
                    && (selected == null || isMoreSpecific(handler, selected))) {
                selected = handler;
            }
        }
        return selected;
    }

    /** Returns the arguments of {@code handler}: those of the call if it takes them, then {@code exception} if it does. */
    public @Nullable Object[] createArguments(
            Method handler, Supplier<@Nullable Object[]> callArguments, Throwable exception) {
        int argumentCount = countCallArguments(handler, guardedMethod.method());
        @Nullable
        Object[] arguments =
                Arrays.copyOf(argumentCount == 0 ? new Object[0] : callArguments.get(), handler.getParameterCount());
        if (arguments.length > argumentCount) {
            arguments[argumentCount] = exception;
        }
        return arguments;
    }

    /** Returns whether the handlers are invoked on the guarded instance, as opposed to a bean that is looked up. */
    public boolean isInvokedOnTarget() {
        return guardedMethod.options().handlerClass() == null && guardedMethod.kind() != GuardedMethod.Kind.REST_CLIENT;
    }

    /** Returns a message for each validation error in the handler declarations. */
    public List<String> validate(BeanResolver beanResolver) {
        GuardOptions options = guardedMethod.options();
        List<String> errors = new ArrayList<>();
        if (!options.onRejectName().isEmpty() && onReject.isEmpty()) {
            errors.add(describeMissingHandler("onReject", options.onRejectName(), "RejectedException"));
        }
        if (!options.fallbackName().isEmpty() && fallback.isEmpty()) {
            errors.add(describeMissingHandler("fallback", options.fallbackName(), "Exception"));
        }
        if (options.handlerClass() == null) {
            return errors;
        }
        if (options.onRejectName().isEmpty() && options.fallbackName().isEmpty()) {
            errors.add("handlers has no effect without onReject or fallback");
        } else if (!(areAllStatic(onReject) && areAllStatic(fallback))
                && beanResolver.findByType(handlerClass) == null) {
            errors.add("handlers = " + handlerClass.getSimpleName() + ".class must be exactly one bean; give it a scope"
                    + " such as @ApplicationScoped, or make its handlers static");
        }
        return errors;
    }

    boolean handlesRejections() {
        return !onReject.isEmpty()
                || fallback.stream().anyMatch(handler -> acceptsRejections(handler, guardedMethod.method()));
    }

    private String describeMissingHandler(String elementName, String handlerName, String exceptionName) {
        Method method = guardedMethod.method();
        String parameterTypes = Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(", "));
        List<String> methodNames =
                listMethods(handlerClass).stream().map(Method::getName).toList();
        boolean exists = methodNames.contains(handlerName);
        return "%s '%s' %s; write %s %s(%s), which may take %s as an additional last parameter or as its only one%s"
                .formatted(
                        elementName,
                        handlerName,
                        exists ? "has the wrong signature" : "is not a method of " + handlerClass.getSimpleName(),
                        method.getGenericReturnType().getTypeName().replaceAll("[\\w.]+[.$]", ""),
                        handlerName,
                        parameterTypes,
                        exceptionName,
                        exists ? "" : NameSuggester.formatSuggestion(handlerName, methodNames));
    }

    private boolean isMoreSpecific(Method handler, Method other) {
        int argumentCount = countCallArguments(handler, guardedMethod.method());
        if (argumentCount != countCallArguments(other, guardedMethod.method())) {
            return argumentCount > 0;
        }
        Class<?> exceptionType = getExceptionType(handler, guardedMethod.method());
        Class<?> otherExceptionType = getExceptionType(other, guardedMethod.method());
        return other.getParameterCount() != handler.getParameterCount()
                ? handler.getParameterCount() > other.getParameterCount()
                : exceptionType != otherExceptionType && otherExceptionType.isAssignableFrom(exceptionType);
    }

    private static boolean areAllStatic(List<Method> handlers) {
        return handlers.stream().allMatch(handler -> Modifier.isStatic(handler.getModifiers()));
    }

    private static boolean acceptsRejections(Method handler, Method method) {
        return getExceptionType(handler, method).isAssignableFrom(RejectedException.class);
    }

    /** Returns the type that {@code handler} accepts. Without an exception parameter, it accepts no {@link Error}. */
    private static Class<?> getExceptionType(Method handler, Method method) {
        int parameterCount = countCallArguments(handler, method);
        return handler.getParameterCount() > parameterCount
                ? handler.getParameterTypes()[parameterCount]
                : Exception.class;
    }

    private static List<Method> findCompatibleHandlers(Method method, Class<?> handlerClass, String handlerName) {
        if (handlerName.isEmpty()) {
            return List.of();
        }
        return listMethods(handlerClass).stream()
                .filter(handler -> handler.getName().equals(handlerName) && !handler.equals(method))
                .filter(handler -> acceptsCallArguments(handler, method) || handler.getParameterCount() == 1)
                .filter(handler -> Throwable.class.isAssignableFrom(getExceptionType(handler, method)))
                .filter(handler -> hasCompatibleReturnType(handler, method))
                .filter(Method::trySetAccessible)
                .toList();
    }

    /** Returns how many leading parameters of {@code handler} receive the arguments of {@code method}: all or none. */
    private static int countCallArguments(Method handler, Method method) {
        return acceptsCallArguments(handler, method) ? method.getParameterCount() : 0;
    }

    private static boolean acceptsCallArguments(Method handler, Method method) {
        int extraCount = handler.getParameterCount() - method.getParameterCount();
        return (extraCount == 0 || extraCount == 1)
                && IntStream.range(0, method.getParameterCount())
                        .allMatch(i -> handler.getParameterTypes()[i].isAssignableFrom(method.getParameterTypes()[i]));
    }

    private static boolean hasCompatibleReturnType(Method handler, Method method) {
        return getBoxedType(method.getReturnType()).isAssignableFrom(getBoxedType(handler.getReturnType()))
                && !hasConflictingTypeArgument(method.getGenericReturnType(), handler.getGenericReturnType());
    }

    /** Returns whether both types have one class as their type argument, as stages do, and these are incompatible. */
    private static boolean hasConflictingTypeArgument(Type expected, Type actual) {
        return expected instanceof ParameterizedType expectedGeneric
                && actual instanceof ParameterizedType actualGeneric
                && expectedGeneric.getActualTypeArguments().length == 1
                && actualGeneric.getActualTypeArguments().length == 1
                && expectedGeneric.getActualTypeArguments()[0] instanceof Class<?> expectedArgument
                && actualGeneric.getActualTypeArguments()[0] instanceof Class<?> actualArgument
                && !expectedArgument.isAssignableFrom(actualArgument);
    }

    private static Class<?> getBoxedType(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    private static List<Method> listMethods(Class<?> handlerClass) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> type = handlerClass; type != null; type = type.getSuperclass()) {
            methods.addAll(List.of(type.getDeclaredMethods()));
        }
        Arrays.stream(handlerClass.getMethods()).filter(Method::isDefault).forEach(methods::add);
        methods.removeIf(method -> method.isSynthetic() || method.getDeclaringClass() == Object.class);
        return methods.stream().distinct().toList();
    }
}
