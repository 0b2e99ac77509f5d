package io.sluice.shop.catalog;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** The price list. The {@code proof} parameter is a verified proof of work, or null if the client sent none. */
@ApplicationScoped
public class PriceList {
    @Inject
    ProofOfWork proofOfWork;

    @Guarded(value = "price-list", onReject = "issueChallenge")
    public Response readPrices(@Nullable String proof) {
        return Response.ok(ProductList.of(Product.ALL)).build();
    }

    Response issueChallenge(@Nullable String proof) {
        return Response.status(429).entity(proofOfWork.createChallenge()).build();
    }
}
