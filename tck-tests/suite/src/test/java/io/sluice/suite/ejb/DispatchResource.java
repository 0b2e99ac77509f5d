package io.sluice.suite.ejb;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import io.sluice.suite.interop.TransactionRecorder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;

@Path("ejb")
@Produces("text/plain")
@ApplicationScoped
public class DispatchResource {
    @Inject
    AccountService accounts;

    @Inject
    TellerService teller;

    @Inject
    StatefulBean statefulBean;

    @Inject
    StartupBean startupBean;

    @Inject
    BookingService bookings;

    @Inject
    TransactionRecorder transactions;

    @GET
    @Path("call/{method}/{entry}")
    public String callMethod(@PathParam("method") String method, @PathParam("entry") String entry) {
        String outcome = describeOutcome(() -> switch (method) {
            case "limited" -> accounts.callLimited();
            case "recovered" -> accounts.writeWithFallback(entry);
            case "async" -> accounts.callAsync();
            case "local-view" -> teller.serveCustomer();
            case "stateful" -> statefulBean.callGuarded();
            case "programmatic" -> statefulBean.callProgrammaticGuard();
            case "startup" -> startupBean.getStartupOutcome();
            case "booking" -> bookings.bookEntry(entry);
            case "pooled" -> bookings.writeOnPool();
            default -> throw new AssertionError(method);
        });
        return outcome + ", " + transactions.getOutcome(entry);
    }

    @GET
    @Path("propagated")
    public String propagateRejection() {
        return accounts.callRejecting();
    }

    @GET
    @Path("programmatic")
    public String callProgrammaticGuard() {
        return accounts.callProgrammaticGuard();
    }
}
