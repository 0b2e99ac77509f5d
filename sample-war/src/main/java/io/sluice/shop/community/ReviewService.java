package io.sluice.shop.community;

import io.sluice.shop.time.SimulatedLatency;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Simulates a remote service. A toggle on the home page sets its health. */
@ApplicationScoped
public class ReviewService {
    public enum Health {
        HEALTHY,
        SLOW,
        FAILING
    }

    private final AtomicLong callCount = new AtomicLong();
    private volatile Health health = Health.HEALTHY;

    public double fetchStars(String product) {
        callCount.incrementAndGet();
        Health currentHealth = health;
        if (currentHealth == Health.FAILING) {
            throw new IllegalStateException("The review service is unavailable (health=FAILING)");
        }
        SimulatedLatency.sleep(Duration.ofMillis(currentHealth == Health.SLOW ? 1000 : 10));
        return 4 + Math.floorMod(product.hashCode(), 10) / 10.0;
    }

    public long getCallCount() {
        return callCount.get();
    }

    public void setHealth(Health health) {
        this.health = health;
    }
}
