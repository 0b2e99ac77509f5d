package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.TestRules;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class MaxWaitingTest {
    @Test
    void slowCall_queueFillsBeforeItEnters_isRejected() {
        Rules rules =
                TestRules.parseRules("r.concurrency=1", "r.per=principal", "r.max-wait=forever", "r.max-waiting=1");
        try (Sluice sluice = Sluice.builder().rules(rules).build()) {
            Guard guard = sluice.guard("r");
            Call plainCall = Call.of("principal", "user");
            guard.enter(plainCall);
            AtomicInteger readCount = new AtomicInteger();
            AtomicReference<CompletableFuture<Permit>> laterCall = new AtomicReference<>();

            // The second read captures the attribute, after the first evaluation and before the call enters the queue.
            CompletableFuture<Permit> slowCall = guard.enterAsync(_ -> {
                if (readCount.incrementAndGet() == 2) {
                    laterCall.set(guard.enterAsync(plainCall));
                }
                return "user";
            });

            assertThat(guard.stats().waiting()).isOne();
            assertThat(slowCall).failsWithin(Duration.ofMinutes(1));
            assertThat(laterCall.get()).isNotDone();
        }
    }
}
