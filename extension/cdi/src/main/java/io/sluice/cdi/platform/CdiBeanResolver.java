package io.sluice.cdi.platform;

import io.sluice.cdi.compat.RestClientWorkarounds;
import io.sluice.runtime.spi.BeanHandle;
import io.sluice.runtime.spi.BeanResolver;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.AmbiguousResolutionException;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Named;
import jakarta.inject.Singleton;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks up beans in a {@link BeanManager}. A dependent bean is created once, and lives until {@link #close}. */
public final class CdiBeanResolver implements BeanResolver, AutoCloseable {
    /** The annotations that neither inject anything nor bind an interceptor. */
    private static final Set<Class<?>> INERT_ANNOTATIONS =
            Set.of(Named.class, ApplicationScoped.class, Singleton.class, Dependent.class);

    private final BeanManager beanManager;
    private final Map<Bean<?>, Object> references = new ConcurrentHashMap<>();
    private final Queue<CreationalContext<?>> creationalContexts = new ConcurrentLinkedQueue<>();

    public CdiBeanResolver(BeanManager beanManager) {
        this.beanManager = beanManager;
    }

    public BeanManager getBeanManager() {
        return beanManager;
    }

    @Override
    public @Nullable BeanHandle findByName(String name) {
        return resolveBean(beanManager.getBeans(name));
    }

    @Override
    public @Nullable BeanHandle findByType(Class<?> type) {
        Set<Bean<?>> defaultBeans = beanManager.getBeans(type);
        return resolveBean(defaultBeans.isEmpty() ? beanManager.getBeans(type, Any.Literal.INSTANCE) : defaultBeans);
    }

    @Override
    public List<BeanHandle> listBeans() {
        return beanManager.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                .<BeanHandle>map(bean -> new CdiBeanHandle<>(bean))
                .toList();
    }

    @Override
    public void close() {
        creationalContexts.forEach(CreationalContext::release);
        creationalContexts.clear();
        references.clear();
    }

    private @Nullable BeanHandle resolveBean(Set<Bean<?>> candidates) {
        try {
            Bean<?> bean = beanManager.resolve(candidates);
            return bean == null ? null : new CdiBeanHandle<>(bean);
        } catch (AmbiguousResolutionException _) {
            return null;
        }
    }

    private final class CdiBeanHandle<T> implements BeanHandle {
        private final Bean<T> bean;

        CdiBeanHandle(Bean<T> bean) {
            this.bean = bean;
        }

        @Override
        public @Nullable String getName() {
            return bean.getName();
        }

        @Override
        public Class<?> getBeanClass() {
            return bean.getBeanClass();
        }

        @Override
        public Set<Type> getTypes() {
            return bean.getTypes();
        }

        @Override
        public boolean isSelfContained() {
            return bean.getInjectionPoints().isEmpty()
                    && Stream.<Class<?>>iterate(getBeanClass(), type -> type != Object.class, Class::getSuperclass)
                            .<AnnotatedElement[]>flatMap(type -> Stream.of(
                                    new Class<?>[] {type}, type.getDeclaredFields(), type.getDeclaredMethods()))
                            .flatMap(Arrays::stream)
                            .flatMap(element -> Arrays.stream(element.getAnnotations()))
                            .allMatch(annotation -> INERT_ANNOTATIONS.contains(annotation.annotationType()));
        }

        @Override
        public Object getReference() {
            Object cached = references.get(bean);
            if (cached != null) {
                return cached;
            }
            // computeIfAbsent is not reentrant, and creating a bean can call a guard that needs another bean.
            CreationalContext<?> creationalContext = beanManager.createCreationalContext(bean);
            creationalContexts.add(creationalContext);
            Object reference =
                    beanManager.getReference(bean, RestClientWorkarounds.getAnyBeanType(bean), creationalContext);
            return Objects.requireNonNullElse(references.putIfAbsent(bean, reference), reference);
        }

        // A client proxy delegates only public methods, so any other method needs the contextual instance.
        @Override
        public Object getInvocationTarget(Method method) {
            if (Modifier.isPublic(method.getModifiers()) || !beanManager.isNormalScope(bean.getScope())) {
                return getReference();
            }
            return beanManager.getContext(bean.getScope()).get(bean, beanManager.createCreationalContext(bean));
        }
    }
}
