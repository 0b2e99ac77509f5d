package io.sluice.suite.packaging;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
public class WorkService {
    @Guarded("work")
    public String doWork() {
        return "ok";
    }

    @Guarded(fallback = "handleFailure")
    public String failWork() {
        throw new IllegalStateException("simulated failure");
    }

    String handleFailure() {
        return "fallback";
    }
}
