package io.sluice.suite.ejb;

import io.sluice.cdi.GuardTimeoutException;
import io.sluice.cdi.Guarded;
import io.sluice.suite.fixture.Latches;
import io.sluice.suite.interop.TransactionRecorder;
import jakarta.ejb.Asynchronous;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;

/** A stateless EJB whose methods run on pools. */
@Stateless
@Path("reports")
@Produces("text/plain")
public class PooledReportBean {
    @Inject
    TransactionRecorder transactions;

    @Inject
    Latches latches;

    @GET
    @Path("write/{entry}")
    @Guarded(value = "write", fallback = "handleFailure")
    public String writeEntry(@PathParam("entry") String entry) {
        return transactions.writeEntry(entry) + " on " + Thread.currentThread().getName();
    }

    @GET
    @Path("slow")
    @Guarded(value = "slow", fallback = "handleTimeout")
    public String awaitLatch() {
        return latches.await("slow");
    }

    @GET
    @Path("outcome/{entry}")
    public String getOutcome(@PathParam("entry") String entry) {
        return transactions.getOutcome(entry);
    }

    @Asynchronous
    @Guarded("mail")
    public void sendMail() {}

    @Guarded("mandatory")
    @TransactionAttribute(TransactionAttributeType.MANDATORY)
    public void joinTransaction() {}

    String handleFailure(String entry, IllegalStateException cause) {
        return "fallback";
    }

    String handleTimeout(GuardTimeoutException cause) {
        return "timed out";
    }
}
