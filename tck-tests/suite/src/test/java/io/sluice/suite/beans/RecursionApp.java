package io.sluice.suite.beans;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Guarded methods that run out of stack. */
public final class RecursionApp {
    private static final int STACK_BYTES = 256 * 1024;

    private RecursionApp() {}

    @Path("recursion")
    @Produces("text/plain")
    @ApplicationScoped
    public static class RecursionResource {
        @Inject
        RecursiveBean bean;

        @GET
        @Path("leaf")
        public String callAtEveryDepth() throws InterruptedException {
            // The container's first call initializes classes, which an overflow would break for good.
            bean.callLeaf();
            return runOnSmallStack(this::descend);
        }

        @GET
        @Path("nested")
        public String callRecursively() throws InterruptedException {
            try {
                bean.callAndFail();
            } catch (IllegalStateException _) {
                // This initializes the classes of a failed call, as the first call does above.
            }
            return runOnSmallStack(() -> bean.callRecursively(bean));
        }

        @SuppressWarnings("InfiniteRecursion")
        private void descend() {
            try {
                bean.callLeaf();
            } catch (StackOverflowError _) {
                // The next call has even less stack.
            }
            descend();
        }

        private static String runOnSmallStack(Runnable action) throws InterruptedException {
            FutureTask<String> result = new FutureTask<>(action, "returned");
            Thread.ofPlatform().daemon().stackSize(STACK_BYTES).start(result);
            try {
                return result.get();
            } catch (ExecutionException e) {
                // The JDK wraps an overflow that occurs while it compiles a method handle.
                return Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                                .anyMatch(StackOverflowError.class::isInstance)
                        ? "overflowed"
                        : e.toString();
            }
        }
    }

    @ApplicationScoped
    public static class RecursiveBean {
        @Guarded("leaf")
        public void callLeaf() {}

        @Guarded("leaf")
        public void callAndFail() {
            throw new IllegalStateException("expected failure");
        }

        @Guarded("recursive")
        public void callRecursively(RecursiveBean proxy) {
            proxy.callRecursively(proxy);
        }
    }
}
