package io.sluice.runtime;

import io.sluice.Call;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.runtime.spi.BeanHandle;
import io.sluice.runtime.spi.BeanResolver;
import io.sluice.runtime.spi.ContextPropagator;
import io.sluice.runtime.spi.HttpStatusReader;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Runs the runtime without a container. Its only bean is a resolver, under every name. */
public final class RuntimeFixture implements AfterEachCallback {
    private final AtomicInteger rollbackCount = new AtomicInteger();
    private SluiceRuntime runtime;

    /** Starts a runtime with {@code properties}. {@code resolver} computes every {@code bean:} attribute. */
    public SluiceRuntime start(Map<String, String> properties, Function<Call, String> resolver) {
        runtime = SluiceRuntime.create(
                Sluice.builder().rules(Rules.parse(properties)).build(),
                getClass().getClassLoader(),
                List.of(),
                new ResolverBean(resolver),
                new NoContextPropagator(),
                rollbackCount::incrementAndGet,
                HttpStatusReader.NONE);
        return runtime;
    }

    public int getRollbackCount() {
        return rollbackCount.get();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        runtime.executors().close();
        runtime.sluice().close();
    }

    private record ResolverBean(Function<Call, String> resolver) implements BeanResolver, BeanHandle {
        @Override
        public BeanHandle findByName(String name) {
            return this;
        }

        @Override
        public BeanHandle findByType(Class<?> type) {
            return null;
        }

        @Override
        public List<BeanHandle> listBeans() {
            return List.of(this);
        }

        @Override
        public String getName() {
            return "resolver";
        }

        @Override
        public Class<?> getBeanClass() {
            return resolver.getClass();
        }

        @Override
        public Set<Type> getTypes() {
            return Set.of(ResolverBean.class.getRecordComponents()[0].getGenericType());
        }

        @Override
        public boolean isSelfContained() {
            return true;
        }

        @Override
        public Object getReference() {
            return resolver;
        }

        @Override
        public Object getInvocationTarget(Method method) {
            return resolver;
        }
    }

    private static final class NoContextPropagator implements ContextPropagator {
        @Override
        public Executor captureContext() {
            return Runnable::run;
        }

        @Override
        public void runInRequestScope(Runnable task) {
            task.run();
        }

        @Override
        public Executor findManagedExecutor() {
            return null;
        }

        @Override
        public ThreadFactory findManagedThreadFactory() {
            return null;
        }
    }
}
