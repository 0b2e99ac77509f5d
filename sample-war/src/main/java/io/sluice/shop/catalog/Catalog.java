package io.sluice.shop.catalog;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.Locale;

/** Plain JAX-RS endpoints. Rules match them by HTTP method and path, so they need no annotation. */
@ApplicationScoped
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
public class Catalog {
    private static final int DEAL_PRICE_LIMIT_EUROS = 50;

    @GET
    @Path("catalog")
    public ProductList listProducts() {
        return ProductList.of(Product.ALL);
    }

    @GET
    @Path("products/{id}")
    public Product getProduct(@PathParam("id") String id) {
        return Product.findById(id);
    }

    @GET
    @Path("search")
    public ProductList searchProducts(@QueryParam("q") @DefaultValue("") String query) {
        String lowerCaseQuery = query.toLowerCase(Locale.ROOT);
        return ProductList.of(Product.ALL.stream()
                .filter(product -> product.name().toLowerCase(Locale.ROOT).contains(lowerCaseQuery))
                .toList());
    }

    @GET
    @Path("deals")
    public ProductList listDeals() {
        return ProductList.of(Product.ALL.stream()
                .filter(product -> product.priceEuros() < DEAL_PRICE_LIMIT_EUROS)
                .toList());
    }
}
