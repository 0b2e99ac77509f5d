package io.sluice.benchmarks.weld;

import io.sluice.Sluice;
import io.sluice.benchmarks.peers.CallerState;
import io.sluice.benchmarks.peers.KeyPattern;
import io.sluice.cdi.Guarded;
import io.sluice.cdi.bootstrap.SluiceExtension;
import io.smallrye.config.inject.ConfigExtension;
import io.smallrye.faulttolerance.FaultToleranceExtension;
import io.smallrye.faulttolerance.api.RateLimit;
import io.smallrye.faulttolerance.metrics.MetricsIntegration;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.eclipse.microprofile.faulttolerance.Bulkhead;
import org.eclipse.microprofile.faulttolerance.CircuitBreaker;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Calls a bean method with one of 8,192 keys as its argument. A rejection throws, and so fails the run. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class InterceptionBenchmark {
    /** The interceptor under test. */
    public enum Interception {
        EMPTY("empty interceptor"),
        SLUICE("`@Guarded`, three limits"),
        SLUICE_KEYED("`@Guarded`, a keyed rate"),
        SMALLRYE("SmallRye, three limits");

        public final String title;

        Interception(String title) {
            this.title = title;
        }
    }

    /** The method under interception. */
    public interface Service {
        int handle(String key);
    }

    private final String[] keys = KeyPattern.UNIFORM.createKeys();

    @Param
    public Interception interception;

    private SeContainer container;
    private Service bean;

    @Setup
    @SuppressWarnings("unchecked")
    public void setUp() {
        if (interception == Interception.SLUICE_KEYED) {
            // A single key would exceed this rate, so the run fails unless the argument is the key.
            System.setProperty("sluice.rule.r.rate", "20000/s");
            System.setProperty("sluice.rule.r.per", "arg:0");
        } else {
            System.setProperty("sluice.rule.r.rate", "1000000000/s");
            System.setProperty("sluice.rule.r.concurrency", "100");
            System.setProperty("sluice.rule.r.breaker.error-ratio", "50%");
        }
        var weld = SeContainerInitializer.newInstance().disableDiscovery();
        container = (switch (interception) {
                    case EMPTY -> weld.addBeanClasses(WithEmptyInterceptor.class, NoOpInterceptor.class);
                    case SLUICE, SLUICE_KEYED ->
                        weld.addBeanClasses(WithSluice.class).addExtensions(new SluiceExtension());
                    case SMALLRYE ->
                        weld.addBeanClasses(WithSmallRye.class)
                                .addExtensions(
                                        new ConfigExtension(), new FaultToleranceExtension(MetricsIntegration.NOOP));
                })
                .initialize();
        bean = container.select(Service.class).get();
        if (interception == Interception.SLUICE || interception == Interception.SLUICE_KEYED) {
            verifyCallIsGuarded();
        }
    }

    private void verifyCallIsGuarded() {
        bean.handle(keys[0]);
        long admittedCount =
                container.select(Sluice.class).get().guard("r").stats().admitted();
        if (admittedCount != 1) {
            throw new IllegalStateException(
                    "Expected admittedCount=1 after one guarded call, but got " + admittedCount);
        }
    }

    @TearDown
    public void tearDown() {
        container.close();
    }

    @Benchmark
    public int call(CallerState caller) {
        return bean.handle(caller.pickKey(keys));
    }

    @ApplicationScoped
    public static class WithSluice implements Service {
        @Override
        @Guarded("r")
        public int handle(String key) {
            return 1;
        }
    }

    @ApplicationScoped
    public static class WithSmallRye implements Service {
        @Override
        @RateLimit(1_000_000_000)
        @Bulkhead(100)
        @CircuitBreaker
        public int handle(String key) {
            return 1;
        }
    }

    @ApplicationScoped
    public static class WithEmptyInterceptor implements Service {
        @Override
        @NoOpBinding
        public int handle(String key) {
            return 1;
        }
    }

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    public @interface NoOpBinding {}

    @NoOpBinding
    @Interceptor
    @Priority(Interceptor.Priority.APPLICATION)
    public static class NoOpInterceptor {
        @AroundInvoke
        public Object proceed(InvocationContext invocation) throws Exception {
            return invocation.proceed();
        }
    }
}
