package io.sluice.shop.orders;

import io.sluice.shop.time.SimulatedLatency;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Simulates a parcel service with slow quotes. It counts its own calls in flight, to verify the concurrency limit. */
@ApplicationScoped
public class Carrier {
    public record Quote(int euros, int days) {}

    public record Label(int parcel) {}

    private final AtomicInteger inFlightCount = new AtomicInteger();
    private final AtomicInteger maxInFlightCount = new AtomicInteger();
    private final AtomicInteger parcelCount = new AtomicInteger();

    @Inject
    @ConfigProperty(name = "shop.carrier.quote-millis", defaultValue = "2000")
    int quoteMillis;

    public Quote fetchQuote() {
        maxInFlightCount.accumulateAndGet(inFlightCount.incrementAndGet(), Math::max);
        try {
            SimulatedLatency.sleep(Duration.ofMillis(quoteMillis));
            return new Quote(6, 2);
        } finally {
            inFlightCount.decrementAndGet();
        }
    }

    public Label printLabel() {
        return new Label(parcelCount.incrementAndGet());
    }

    public int getInFlightCount() {
        return inFlightCount.get();
    }

    public int getMaxInFlightCount() {
        return maxInFlightCount.get();
    }
}
