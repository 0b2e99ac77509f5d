package io.sluice.cdi.bootstrap;

import io.sluice.Call;
import io.sluice.InvalidRulesException;
import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import io.sluice.cdi.compat.CdiWorkarounds;
import io.sluice.cdi.compat.ExceptionMapperInterceptor;
import io.sluice.cdi.compat.ResourceClassValidator;
import io.sluice.cdi.discovery.DiscoveredTypes;
import io.sluice.cdi.interceptor.GuardRegistry;
import io.sluice.cdi.interceptor.InnerInterceptor;
import io.sluice.cdi.interceptor.OuterInterceptor;
import io.sluice.cdi.observability.Observability;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.config.RuleManager;
import jakarta.annotation.Priority;
import jakarta.annotation.security.DeclareRoles;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.AfterTypeDiscovery;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessInjectionTarget;
import jakarta.enterprise.inject.spi.ProcessSyntheticBean;
import jakarta.enterprise.inject.spi.WithAnnotations;
import jakarta.interceptor.Interceptor;
import java.lang.annotation.Annotation;
import java.lang.annotation.Documented;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The portable extension. The CDI container loads this class as a service. */
public class SluiceExtension implements Extension {
    private static final boolean INTERCEPTS_MAPPERS = CdiWorkarounds.requiresMapperInterceptor();

    private final List<Class<?>> interceptorClasses = INTERCEPTS_MAPPERS
            ? List.of(OuterInterceptor.class, InnerInterceptor.class, ExceptionMapperInterceptor.class)
            : List.of(OuterInterceptor.class, InnerInterceptor.class);
    private final DiscoveredTypes discoveredTypes = new DiscoveredTypes();
    private @Nullable Deployment deployment;
    private @Nullable Observability observability;

    void prepareDiscovery(@Observes BeforeBeanDiscovery event) {
        ModuleAccess.forwardOpenPackages();
        for (Class<?> type : interceptorClasses) {
            // Every bean has @Any implicitly. The explicit annotation distinguishes this type from a discovered copy.
            var configurator = event.addAnnotatedType(type, type.getName()).add(Any.Literal.INSTANCE);
            if (type == InnerInterceptor.class
                    && InnerInterceptorPriority.findRaisedPriority() instanceof Priority priority) {
                configurator.remove(Priority.class::isInstance).add(priority);
            }
        }
    }

    // In a merged jar with another beans.xml, the container discovers the interceptors too, and would run each twice.
    void vetoDuplicateInterceptor(@Observes @WithAnnotations(Interceptor.class) ProcessAnnotatedType<?> event) {
        AnnotatedType<?> type = event.getAnnotatedType();
        if (interceptorClasses.contains(type.getJavaClass()) && !type.isAnnotationPresent(Any.class)) {
            event.veto();
        }
    }

    void processGuardedType(
            @Observes @WithAnnotations(Guarded.class) ProcessAnnotatedType<?> event, BeanManager beanManager) {
        discoveredTypes.addAnnotatedType(event.getAnnotatedType(), beanManager);
    }

    void processDeclaredRoles(@Observes @WithAnnotations(DeclareRoles.class) ProcessAnnotatedType<?> event) {
        discoveredTypes.addRoles(event.getAnnotatedType());
    }

    // JAX-RS is optional, so this selects @Path and @Provider by their meta-annotation.
    void processJaxRsType(@Observes @WithAnnotations(Documented.class) ProcessAnnotatedType<?> event) {
        discoveredTypes.addIfPathInterface(event.getAnnotatedType().getJavaClass());
        if (INTERCEPTS_MAPPERS) {
            ExceptionMapperInterceptor.addBinding(event);
        }
    }

    void orderInnerInterceptor(@Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) AfterTypeDiscovery event) {
        if (!discoveredTypes.usesFaultTolerance()) {
            event.getInterceptors().remove(InnerInterceptor.class);
        } else if (InnerInterceptorPriority.findRaisedPriority() != null) {
            CdiWorkarounds.moveInterceptorLast(event.getInterceptors(), InnerInterceptor.class);
        }
    }

    void processManagedType(@Observes ProcessInjectionTarget<?> event, BeanManager beanManager) {
        discoveredTypes.addManagedType(event.getAnnotatedType(), beanManager);
    }

    void processSyntheticBean(@Observes ProcessSyntheticBean<?> event) {
        if (event.getBean().getName() instanceof String name) {
            discoveredTypes.addSyntheticBeanName(name);
        }
    }

    void addBeans(@Observes AfterBeanDiscovery event, BeanManager beanManager) {
        Supplier<Deployment> deploymentSupplier = () -> getOrStartDeployment(beanManager);
        addBean(
                event,
                Sluice.class,
                ApplicationScoped.class,
                () -> deploymentSupplier.get().runtime().sluice());
        addBean(
                event,
                Call.class,
                ApplicationScoped.class,
                () -> deploymentSupplier.get().runtime().contextCall());
        addBean(
                event,
                GuardRegistry.class,
                ApplicationScoped.class,
                () -> deploymentSupplier.get().guardRegistry());
        addBean(
                event,
                ResourceClassValidator.class,
                Dependent.class,
                () -> deploymentSupplier.get().guardRegistry());
        addBean(
                event,
                RuleManager.class,
                Dependent.class,
                () -> deploymentSupplier.get().ruleManager());
        addBean(
                event,
                SluiceRuntime.class,
                Dependent.class,
                () -> deploymentSupplier.get().runtime());
    }

    void startDeployment(@Observes AfterDeploymentValidation event, BeanManager beanManager) {
        try {
            var _ = getOrStartDeployment(beanManager);
        } catch (InvalidRulesException e) {
            event.addDeploymentProblem(e);
        }
    }

    // An EAR fires this event once for each module.
    synchronized void startObservability(
            @Observes @Initialized(ApplicationScoped.class) Object event, BeanManager beanManager) {
        if (observability == null && deployment != null) {
            observability = Observability.start(
                    beanManager,
                    deployment.ruleManager(),
                    deployment.runtime().contextPropagator().captureContext());
        }
    }

    synchronized void stopObservability(@Observes @BeforeDestroyed(ApplicationScoped.class) Object event) {
        if (observability != null) {
            observability.close();
            observability = null;
        }
    }

    synchronized void stopDeployment(@Observes BeforeShutdown event) {
        stopObservability(event);
        if (deployment != null) {
            deployment.close();
        }
    }

    // Another extension can call a guarded bean before this one receives AfterDeploymentValidation.
    private synchronized Deployment getOrStartDeployment(BeanManager beanManager) {
        if (deployment == null) {
            deployment = Deployment.start(discoveredTypes, beanManager);
        }
        return deployment;
    }

    private static <T> void addBean(
            AfterBeanDiscovery event, Class<T> type, Class<? extends Annotation> scope, Supplier<T> instanceSupplier) {
        event.<T>addBean()
                .id(type.getName())
                .types(type, Object.class)
                .scope(scope)
                .createWith(_ -> instanceSupplier.get());
    }
}
