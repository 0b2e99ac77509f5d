package io.sluice.cdi.interceptor;

import io.sluice.InvalidRulesException;
import io.sluice.cdi.compat.CdiWorkarounds;
import io.sluice.cdi.compat.ResourceClassValidator;
import io.sluice.cdi.compat.RestClientWorkarounds;
import io.sluice.cdi.discovery.DiscoveredTypes;
import io.sluice.cdi.discovery.GuardedType;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.method.GuardedMethod;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the declaration of each method that the container intercepts, and creates its guard on first use. */
public final class DefaultGuardRegistry implements GuardRegistry, ResourceClassValidator {
    private static final TargetGuards.Binding UNGUARDED = new TargetGuards.Binding(null, false);

    private final SluiceRuntime runtime;
    private final BeanManager beanManager;
    private final boolean innerInterceptorEnabled;
    private final boolean applicationHasEjbs;
    private final List<GuardedType> restClients;
    private final Map<Class<?>, GuardedType> guardedTypes = new ConcurrentHashMap<>();
    private final Map<Class<?>, TargetGuards> guardsByTargetClass = new ConcurrentHashMap<>();

    public DefaultGuardRegistry(SluiceRuntime runtime, BeanManager beanManager, DiscoveredTypes discoveredTypes) {
        this.runtime = runtime;
        this.beanManager = beanManager;
        innerInterceptorEnabled = discoveredTypes.usesFaultTolerance();
        Collection<GuardedType> types = discoveredTypes.getGuardedTypes();
        applicationHasEjbs = types.stream().anyMatch(type -> type.kind() == GuardedMethod.Kind.EJB);
        restClients = types.stream()
                .filter(type -> type.kind() == GuardedMethod.Kind.REST_CLIENT)
                .toList();
        for (GuardedType type : types) {
            guardedTypes.put(type.type(), type);
            // Creates each guard now, so that the console lists the resource before its first call.
            type.methods().forEach(method -> runtime.sluice().guard(method.getResourceName()));
        }
    }

    @Override
    public TargetGuards getGuards(Class<?> targetClass) {
        return guardsByTargetClass.computeIfAbsent(
                targetClass, _ -> new TargetGuards(targetClass, runtime, method -> createBinding(targetClass, method)));
    }

    @Override
    public void validateResourceClass(Class<?> type) {
        if (!type.isInterface() && isEnabled()) {
            getGuardedType(CdiWorkarounds.getApplicationClass(type));
        }
    }

    private TargetGuards.Binding createBinding(Class<?> targetClass, Method invokedMethod) {
        GuardedType owner = RestClientWorkarounds.isClientCall(targetClass, invokedMethod)
                ? getRestClientType(targetClass, invokedMethod.getDeclaringClass())
                : getGuardedType(CdiWorkarounds.getApplicationClass(targetClass));
        GuardedMethod method = owner.findMethod(invokedMethod);
        return method == null
                ? UNGUARDED
                : new TargetGuards.Binding(
                        new InterceptedMethod(method, runtime, applicationHasEjbs),
                        innerInterceptorEnabled && method.insideFaultTolerance());
    }

    /** Among the clients that extend {@code declaringInterface}, prefers the target's, and then that interface itself. */
    private GuardedType getRestClientType(Class<?> targetClass, Class<?> declaringInterface) {
        return restClients.stream()
                .filter(client -> declaringInterface.isAssignableFrom(client.type()))
                .max(Comparator.<GuardedType, Boolean>comparing(
                                client -> client.type().isAssignableFrom(targetClass))
                        .thenComparing(client -> client.type() == declaringInterface))
                .orElseGet(() -> getGuardedType(declaringInterface));
    }

    /** Returns the discovered type, or reads and validates one that discovery did not report. */
    private GuardedType getGuardedType(Class<?> type) {
        return guardedTypes.computeIfAbsent(type, _ -> {
            GuardedType guardedType = GuardedType.read(beanManager.createAnnotatedType(type), beanManager);
            List<ValidationError> errors = guardedType.validate(runtime.beanResolver());
            if (!errors.isEmpty() && isEnabled()) {
                throw new InvalidRulesException(errors);
            }
            return guardedType;
        });
    }

    private boolean isEnabled() {
        return runtime.sluice().rules().getGlobalConfig().enabled();
    }
}
