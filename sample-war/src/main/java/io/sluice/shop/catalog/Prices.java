package io.sluice.shop.catalog;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;

@ApplicationScoped
@Path("prices")
@Produces(MediaType.APPLICATION_JSON)
public class Prices {
    @Inject
    PriceList priceList;

    @Inject
    ProofOfWork proofOfWork;

    @GET
    public Response getPrices(@HeaderParam("X-Proof") @DefaultValue("") String proof) {
        return priceList.readPrices(proofOfWork.isValid(proof) ? proof : null);
    }
}
