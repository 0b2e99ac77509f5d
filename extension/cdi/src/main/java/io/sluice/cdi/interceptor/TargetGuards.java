package io.sluice.cdi.interceptor;

import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.CallContext;
import io.sluice.runtime.context.ContextHolder;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Dispatches each call on the instances of one class to its method's guard, at one of the two interceptors. */
public final class TargetGuards {
    private static final String CALLER_CONTEXT_KEY = TargetGuards.class.getName();

    /**
     * How one method is intercepted.
     *
     * @param method null if the method is not guarded
     * @param inner whether {@link InnerInterceptor} applies the guard
     */
    record Binding(@Nullable InterceptedMethod method, boolean inner) {}

    private final Class<?> targetClass;
    private final SluiceRuntime runtime;
    private final Function<Method, Binding> bindingFactory;
    private final Map<Method, Binding> bindings = new ConcurrentHashMap<>();

    TargetGuards(Class<?> targetClass, SluiceRuntime runtime, Function<Method, Binding> bindingFactory) {
        this.targetClass = targetClass;
        this.runtime = runtime;
        this.bindingFactory = bindingFactory;
    }

    Class<?> getTargetClass() {
        return targetClass;
    }

    @Nullable
    Object invokeOuter(InvocationContext context) throws Exception {
        Binding binding = getBinding(context.getMethod());
        if (binding.inner()) {
            // Fault Tolerance may continue the call on another thread.
            context.getContextData()
                    .put(CALLER_CONTEXT_KEY, runtime.attributeReader().copyContext());
            return context.proceed();
        }
        return binding.method() == null ? context.proceed() : binding.method().invoke(context);
    }

    @Nullable
    Object invokeInner(InvocationContext context) throws Exception {
        Binding binding = getBinding(context.getMethod());
        if (!binding.inner() || binding.method() == null) {
            return context.proceed();
        }
        ContextHolder contextHolder = runtime.contextHolder();
        if (contextHolder.getContext().request() != null
                || !(context.getContextData().get(CALLER_CONTEXT_KEY) instanceof CallContext callerContext)) {
            return binding.method().invoke(context);
        }
        CallContext previous = contextHolder.swapContext(callerContext);
        try {
            return binding.method().invoke(context);
        } finally {
            contextHolder.swapContext(previous);
        }
    }

    private Binding getBinding(Method invokedMethod) {
        Binding cached = bindings.get(invokedMethod);
        return cached != null ? cached : bindings.computeIfAbsent(invokedMethod, bindingFactory);
    }
}
