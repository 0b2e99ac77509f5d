package io.sluice.cdi.compat;

import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.ContextHolder;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.io.Serial;
import java.io.Serializable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reports the exceptions that the application's mappers receive, for {@link MappedExceptionFinder}. It needs
 * {@link OptionalApi#REST}.
 */
@Interceptor
@ExceptionMapperInterceptor.Binding
@Priority(Interceptor.Priority.PLATFORM_BEFORE)
@Workaround(
        servers = {"WildFly 39", "Open Liberty 26"},
        test = "exceptions.ExceptionMappingIT")
public class ExceptionMapperInterceptor implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    private final Instance<SluiceRuntime> runtime;
    private transient volatile @Nullable ContextHolder cachedContextHolder;

    /** The interceptor binding. Only {@link #addBinding} applies it. */
    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Binding {}

    @Inject
    public ExceptionMapperInterceptor(Instance<SluiceRuntime> runtime) {
        this.runtime = runtime;
    }

    /** Binds this interceptor to the type of {@code event}, if that is a mapper that the container can subclass. */
    public static void addBinding(ProcessAnnotatedType<?> event) {
        Class<?> type = event.getAnnotatedType().getJavaClass();
        if (ExceptionMapper.class.isAssignableFrom(type) && isInterceptable(type)) {
            event.configureAnnotatedType()
                    .filterMethods(method -> isMappingMethod(method.getJavaMember()))
                    .forEach(method -> method.add(new BindingLiteral()));
        }
    }

    @AroundInvoke
    public @Nullable Object reportException(InvocationContext context) throws Exception {
        // The report follows the call, so that the outer exception is the one recorded when a mapper calls another.
        Object response = context.proceed();
        ContextHolder contextHolder = cachedContextHolder;
        if (contextHolder == null) {
            contextHolder = runtime.get().contextHolder();
            cachedContextHolder = contextHolder;
        }
        contextHolder.setMappedException((Throwable) context.getParameters()[0]);
        return response;
    }

    private static boolean isMappingMethod(Method method) {
        return method.getName().equals("toResponse")
                && Modifier.isPublic(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers())
                && method.getParameterCount() == 1
                && Throwable.class.isAssignableFrom(method.getParameterTypes()[0]);
    }

    private static boolean isInterceptable(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && Arrays.stream(type.getDeclaredConstructors())
                        .noneMatch(constructor -> Modifier.isPrivate(constructor.getModifiers()))
                && Arrays.stream(type.getMethods())
                        .noneMatch(method -> isMappingMethod(method) && Modifier.isFinal(method.getModifiers()));
    }

    @SuppressWarnings("BadAnnotationImplementation") // AnnotationLiteral implements equals and hashCode.
    private static final class BindingLiteral extends AnnotationLiteral<Binding> implements Binding {
        @Serial
        private static final long serialVersionUID = 1L;
    }
}
