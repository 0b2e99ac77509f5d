package io.sluice.suite.ejb;

import io.sluice.cdi.Guarded;
import io.sluice.suite.interop.TransactionRecorder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

@ApplicationScoped
public class BookingService {
    @Inject
    TransactionRecorder transactions;

    @Transactional
    @Guarded(value = "booking", fallback = "handleFailure")
    public String bookEntry(String entry) {
        return transactions.writeEntry(entry);
    }

    @Transactional
    @Guarded("pooled")
    public String writeOnPool() {
        return transactions.writeEntry("on-pool");
    }

    String handleFailure(String entry) {
        return "fallback " + transactions.describeTransactionState();
    }
}
