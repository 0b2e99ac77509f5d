package io.sluice.cdi.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.util.TypeLiteral;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SluiceExtensionTest {
    @Test
    @SuppressWarnings("unchecked") // addExtensions has a generic varargs overload.
    void beanAttribute_syntheticBeanWithoutObjectType_isResolved() {
        try (SeContainer container = SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addBeanClasses(Service.class)
                .addExtensions(new SluiceExtension(), new ResolverExtension())
                .initialize()) {
            container.select(Sluice.class).get().override("service", Map.of("deny", "bean:region is eu"));

            assertThat(container.select(Service.class).get().call()).isEqualTo("rejected");
        }
    }

    @Dependent
    public static class Service {
        @Guarded(value = "service", onReject = "handleRejection")
        public String call() {
            return "admitted";
        }

        String handleRejection() {
            return "rejected";
        }
    }

    public static class ResolverExtension implements Extension {
        void addResolver(@Observes AfterBeanDiscovery event) {
            event.<Supplier<String>>addBean()
                    .name("region")
                    .types(new TypeLiteral<Supplier<String>>() {}.getType())
                    .createWith(_ -> () -> "eu");
        }
    }
}
