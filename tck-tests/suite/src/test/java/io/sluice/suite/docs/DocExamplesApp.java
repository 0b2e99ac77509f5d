package io.sluice.suite.docs;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import io.sluice.Call;
import io.sluice.RejectedException;
import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The classes of docs/beans-and-endpoints.md, verbatim, and a resource that calls them. */
public final class DocExamplesApp {
    private DocExamplesApp() {}

    public record Cart(String tenantId) {}

    public enum Format {
        CSV,
        PDF
    }

    @ApplicationScoped
    public static class Orders {
        @Guarded(value = "orders", onReject = "handleRejection", ignore = IllegalArgumentException.class)
        public String placeOrder(Cart cart) {
            return "placed for " + cart.tenantId();
        }

        String handleRejection(Cart cart, RejectedException exception) {
            return "try again in " + exception.rejection().retryAfter().toMinutes() + " min";
        }
    }

    @ApplicationScoped
    public static class Prices {
        @Guarded(value = "prices", fallback = "getListPrice")
        public CompletionStage<String> getQuote(CompletionStage<String> supplier) {
            return supplier;
        }

        CompletionStage<String> getListPrice(CompletionStage<String> supplier) {
            return CompletableFuture.completedStage("list price");
        }
    }

    @ApplicationScoped
    public static class Exports {
        @Inject
        Sluice sluice;

        @Inject
        Call request;

        public String export(Format format) {
            return sluice.guard("export-" + format).call(request, () -> "exported");
        }
    }

    @Named("plan")
    @ApplicationScoped
    public static class Plan implements Function<Call, String> {
        @Override
        public String apply(Call call) {
            return call.value("header:Api-Key") == null ? "anonymous" : "customer";
        }
    }

    @Path("shop")
    @Produces("text/plain")
    @ApplicationScoped
    public static class ShopResource {
        @Inject
        Orders orders;

        @Inject
        Prices prices;

        @Inject
        Exports exports;

        @GET
        @Path("orders/{tenant}")
        public String placeOrder(@PathParam("tenant") String tenant) {
            return orders.placeOrder(new Cart(tenant));
        }

        @GET
        @Path("price")
        public String getPrice() {
            return describeOutcome(() -> prices.getQuote(new CompletableFuture<>()));
        }

        @GET
        @Path("exports/{format}")
        public String getExport(@PathParam("format") Format format) {
            return exports.export(format);
        }

        @GET
        @Path("items/{id}")
        public String getItem() {
            return "an item";
        }
    }
}
