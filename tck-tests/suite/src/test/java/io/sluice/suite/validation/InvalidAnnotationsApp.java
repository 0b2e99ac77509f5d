package io.sluice.suite.validation;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** An application with one invalid {@code @Guarded} annotation of each kind. */
public final class InvalidAnnotationsApp {
    private InvalidAnnotationsApp() {}

    public interface GuardedInterface {
        @Guarded
        void callInterfaceMethod();
    }

    public static class NonBeanHandlers {
        void handleRejection() {}
    }

    @ApplicationScoped
    public static class InvalidBean implements GuardedInterface {
        @Guarded(onReject = "handleRejektion")
        public void callWithMisspelledHandler() {}

        @Guarded(onReject = "handleRejection")
        public void callWithWrongParameters(String argument) {}

        @Guarded(fallback = "handleRejection")
        public String callWithWrongResult() {
            return "ok";
        }

        @Guarded(onReject = "handleIllegalState")
        public void callWithWrongException() {}

        @Guarded(fallback = "getNumber")
        public CompletionStage<String> callWithWrongStage() {
            return CompletableFuture.completedStage("ok");
        }

        @Guarded(onReject = "handleRejection", handlers = NonBeanHandlers.class)
        public void callWithNonBeanHandlers() {}

        @Guarded
        @SuppressWarnings("UnusedMethod")
        private void callPrivateMethod() {}

        @Override
        public void callInterfaceMethod() {}

        void handleRejection() {}

        void handleIllegalState(IllegalStateException cause) {}

        CompletionStage<Integer> getNumber() {
            return CompletableFuture.completedStage(1);
        }
    }
}
