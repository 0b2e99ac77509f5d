package io.sluice.suite.ejb;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import jakarta.annotation.PostConstruct;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.inject.Inject;

@Startup
@Singleton
public class StartupBean {
    private String startupOutcome;

    @Inject
    AccountService accounts;

    @PostConstruct
    void callAtStartup() {
        startupOutcome = describeOutcome(accounts::callAsync);
    }

    public String getStartupOutcome() {
        return startupOutcome;
    }
}
