package io.sluice.shop.catalog;

import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

@ApplicationScoped
@Path("recommendations/{user}")
@Produces(MediaType.APPLICATION_JSON)
public class Recommendations {
    private static final ProductList BEST_SELLERS = new ProductList(Product.ALL.subList(0, 3), true);

    @Inject
    Sluice sluice;

    @GET
    @Guarded(value = "recommendations", onReject = "getBestSellers")
    public ProductList getRecommendations(@PathParam("user") String user) {
        return ProductList.of(selectProducts(user));
    }

    ProductList getBestSellers(String user) {
        return BEST_SELLERS;
    }

    public void disableFeature(String userRatio) {
        sluice.override("recommendations", Map.of("mode", "enforce", "refuse", userRatio));
    }

    public void enableFeature() {
        sluice.revert("recommendations");
    }

    private static List<Product> selectProducts(String user) {
        List<Product> products = new ArrayList<>(Product.ALL);
        Collections.rotate(products, user.hashCode());
        return products.subList(0, 3);
    }
}
