package io.sluice.cdi.observability;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static io.sluice.stats.BreakerState.CLOSED;
import static io.sluice.stats.BreakerState.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.sluice.Monitor.BreakerChange;
import io.sluice.cdi.config.Reload;
import io.sluice.runtime.config.ApplicationConfig;
import io.sluice.runtime.config.ConfigSource;
import io.sluice.runtime.config.RuleManager;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ObservabilityTest {
    @Singleton
    public static class RecordingBean {
        final InMemoryMetricReader reader = InMemoryMetricReader.create();
        final List<Object> events = new CopyOnWriteArrayList<>();
        final List<Object> asyncEvents = new CopyOnWriteArrayList<>();
        volatile Thread observerThread;

        @Produces
        OpenTelemetry createOpenTelemetry() {
            return OpenTelemetrySdk.builder()
                    .setMeterProvider(SdkMeterProvider.builder()
                            .registerMetricReader(reader)
                            .build())
                    .build();
        }

        void recordBreakerChange(@Observes BreakerChange change) {
            observerThread = Thread.currentThread();
            events.add(change);
        }

        void recordBreakerChangeAsync(@ObservesAsync BreakerChange change) {
            asyncEvents.add(change);
        }

        void recordReload(@Observes Reload reload) {
            events.add(reload);
            if (!reload.faults().isEmpty()) {
                throw new IllegalStateException("injected observer failure");
            }
        }
    }

    private final Map<String, String> properties =
            new ConcurrentHashMap<>(Map.of("sluice.refresh", "20ms", "sluice.rule.a.breaker.error-count", "1"));
    private SeContainer container;
    private RuleManager ruleManager;
    private Observability observability;
    private RecordingBean recorder;

    @BeforeEach
    void startContainer() {
        container = SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addBeanClasses(RecordingBean.class)
                .initialize();
        recorder = container.select(RecordingBean.class).get();
        ruleManager = RuleManager.start(
                ApplicationConfig.of(getClass().getClassLoader(), ConfigSource.of("test", 100, properties)),
                _ -> List.of());
        observability = Observability.start(container.getBeanManager(), ruleManager, Runnable::run);
    }

    @AfterEach
    void stopContainer() {
        observability.close();
        container.close();
        ruleManager.close();
    }

    private static void awaitAssertion(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }

    @Test
    void breakerChange_syncAndAsyncObservers_areNotifiedOnDedicatedThread() {
        ruleManager.getSluice().guard("a").enter().failure(new IOException());

        var expectedChange = new BreakerChange("a", null, CLOSED, OPEN);
        awaitAssertion(() -> assertThat(recorder.asyncEvents).containsExactly(expectedChange));
        assertThat(recorder.events).containsExactly(expectedChange);
        assertThat(recorder.observerThread).isNotEqualTo(Thread.currentThread());

        observability.close();
        assertThat(recorder.observerThread.isAlive()).isFalse();
    }

    @Test
    void reloadEvents_observerThrows_arriveInOrder() {
        properties.put("sluice.rule.a.rate", "fast");
        awaitAssertion(() -> assertThat(recorder.events).isNotEmpty());
        properties.put("sluice.rule.a.rate", "1/s");

        awaitAssertion(() -> assertThat(recorder.events)
                .map(event -> ((Reload) event).faults().size())
                .containsExactly(1, 0));
        assertThat(((Reload) recorder.events.getLast()).rules().keysOf("a")).containsEntry("rate", "1/s");
    }

    @Test
    void openTelemetry_resourceCreatedAfterStart_isExportedUntilClose() {
        for (int i = 0; i < 3; i++) {
            ruleManager.getSluice().guard("later").enter().success();
        }

        assertThat(recorder.reader.collectAllMetrics())
                .filteredOn(metric -> metric.getName().equals("sluice.admitted"))
                .flatMap(metric -> metric.getDoubleSumData().getPoints())
                .filteredOn(point -> "later".equals(point.getAttributes().get(stringKey("resource"))))
                .map(DoublePointData::getValue)
                .containsExactly(3.0);

        observability.close();
        assertThat(recorder.reader.collectAllMetrics()).isEmpty();
    }
}
