package io.sluice.suite.ejb;

import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import jakarta.ejb.Stateful;
import jakarta.inject.Inject;

@Stateful
public class StatefulBean {
    @Inject
    Sluice sluice;

    public String callProgrammaticGuard() {
        return sluice.guard("programmatic").call(() -> "ok");
    }

    @Guarded
    public String callGuarded() {
        return "ok";
    }
}
