package io.sluice.suite.validation;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Named;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.function.Supplier;

/** An application with valid annotations, for testing invalid rules. */
public final class ValidApp {
    private ValidApp() {}

    public static class Cart {
        public String getTenantId() {
            return "acme";
        }
    }

    @Path("invoices")
    @ApplicationScoped
    public static class Invoices {
        @GET
        @Path("{number}")
        public String getInvoice() {
            return "ok";
        }
    }

    @ApplicationScoped
    public static class Billing {
        @Guarded("billing")
        public void billCart(Cart cart) {}

        @Guarded(value = "handled", onReject = "handleRejection")
        public void callWithHandler() {}

        void handleRejection() {}
    }

    @Named("region")
    @ApplicationScoped
    public static class RegionResolver implements Supplier<String> {
        @Override
        public String get() {
            return "eu";
        }
    }

    @Named("unrelated")
    @ApplicationScoped
    public static class NonResolverBean {}
}
