package io.sluice.suite.interop;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Records whether transactions commit or roll back. */
@ApplicationScoped
public class TransactionRecorder {
    private final Map<String, String> outcomes = new ConcurrentHashMap<>();

    /** Registers {@code entry} with the current transaction, then throws if {@code entry} starts with {@code bad}. */
    public String writeEntry(String entry) {
        lookUpRegistry().registerInterposedSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                outcomes.put(entry, status == Status.STATUS_COMMITTED ? "committed" : "rolled back");
            }
        });
        if (entry.startsWith("bad")) {
            throw new IllegalStateException("simulated failure");
        }
        return "written";
    }

    public String getOutcome(String entry) {
        return outcomes.getOrDefault(entry, "not started");
    }

    public String describeTransactionState() {
        return lookUpRegistry().getTransactionKey() == null ? "outside" : "inside";
    }

    @SuppressWarnings("BanJNDI") // The JNDI name is a constant.
    private static TransactionSynchronizationRegistry lookUpRegistry() {
        try {
            return InitialContext.doLookup("java:comp/TransactionSynchronizationRegistry");
        } catch (NamingException e) {
            throw new IllegalStateException(e);
        }
    }
}
