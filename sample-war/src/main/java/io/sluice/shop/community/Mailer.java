package io.sluice.shop.community;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.atomic.AtomicLong;

/** A message listener. A JMS or Kafka listener is guarded in the same way. */
@ApplicationScoped
public class Mailer {
    private final AtomicLong sentCount = new AtomicLong();

    @Guarded("mailer")
    public void onMessage(String subscriber) {
        sentCount.incrementAndGet();
    }

    public long getSentCount() {
        return sentCount.get();
    }
}
