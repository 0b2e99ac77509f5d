package io.sluice.cdi.observability;

import io.opentelemetry.api.OpenTelemetry;
import io.sluice.cdi.compat.OptionalApi;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.metrics.OpenTelemetryExporter;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Starts and stops one application's CDI events, and an exporter for each metrics API that the server has. */
public final class Observability implements AutoCloseable {
    private static final Logger LOGGER = System.getLogger("io.sluice");

    private final List<Runnable> stopActions = new ArrayList<>();

    private Observability() {}

    /**
     * Starts the events and the exporters. Call it on an application thread, once the application's beans are usable.
     *
     * @param contextExecutor runs a task on the calling thread, in the server's context for the application
     */
    public static Observability start(BeanManager beanManager, RuleManager ruleManager, Executor contextExecutor) {
        Observability observability = new Observability();
        observability.stopActions.add(CdiEventPublisher.start(beanManager, ruleManager, contextExecutor));
        observability.startExporter(
                OptionalApi.METRICS, () -> MicroProfileMetricsExporter.start(beanManager, ruleManager));
        observability.startExporter(OptionalApi.TELEMETRY, () -> OpenTelemetryBinding.start(beanManager, ruleManager));
        return observability;
    }

    /** Unregisters the metrics, and stops the threads. */
    @Override
    public void close() {
        stopActions.forEach(Runnable::run);
        stopActions.clear();
    }

    private void startExporter(OptionalApi api, Supplier<Runnable> starter) {
        if (!(api.getMarkerType() instanceof Class<?> markerType)) {
            return;
        }
        try {
            stopActions.add(starter.get());
        } catch (RuntimeException | LinkageError e) {
            // A failed exporter must not fail the deployment.
            LOGGER.log(Level.WARNING, "Sluice cannot export its metrics to " + markerType.getPackageName(), e);
        }
    }

    /** A separate class, so that it is loaded only if the OpenTelemetry API is present. */
    private static final class OpenTelemetryBinding {
        /** Starts exporting to the application's {@code OpenTelemetry} bean, if any, and returns the stop action. */
        static Runnable start(BeanManager beanManager, RuleManager ruleManager) {
            Instance<OpenTelemetry> openTelemetry = beanManager.createInstance().select(OpenTelemetry.class);
            if (!openTelemetry.isResolvable()) {
                return () -> {};
            }
            return new OpenTelemetryExporter(openTelemetry.get(), ruleManager)::close;
        }
    }
}
