package io.sluice.suite.operations;

import io.sluice.Monitor;
import io.sluice.cdi.config.Reload;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

@ApplicationScoped
public class Alerts {
    private final List<String> recent = new CopyOnWriteArrayList<>();

    void onBreaker(@Observes Monitor.BreakerChange change) {
        recent.add(change.rule() + " is " + change.to());
    }

    void onReload(@Observes Reload reload) {
        recent.add(reload.faults().isEmpty() ? "reloaded" : "rejected: " + reload.faults());
    }

    public List<String> getRecent() {
        return recent;
    }
}
