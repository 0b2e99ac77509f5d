package io.sluice.suite.ejb;

import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import io.sluice.suite.interop.TransactionRecorder;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

@Stateless
public class AccountService {
    @Inject
    TransactionRecorder transactions;

    @Inject
    Sluice sluice;

    @Guarded("limited")
    public String callLimited() {
        return "ok";
    }

    @Guarded("rejecting")
    public String callRejecting() {
        return "unreachable";
    }

    public String callProgrammaticGuard() {
        return sluice.guard("rejecting").call(() -> "unreachable");
    }

    @Guarded(value = "recovered", fallback = "handleFailure")
    public String writeWithFallback(String entry) {
        return transactions.writeEntry(entry);
    }

    @Guarded("async")
    public CompletionStage<String> callAsync() {
        return CompletableFuture.completedStage("ok");
    }

    String handleFailure(String entry) {
        return "fallback";
    }
}
