package io.sluice.shop.catalog;

import jakarta.ws.rs.NotFoundException;
import java.util.List;

public record Product(String id, String name, int priceEuros) {
    static final List<Product> ALL = List.of(
            new Product("lantern", "Storm lantern", 39),
            new Product("tent", "Ridge tent", 289),
            new Product("canoe", "Cedar canoe", 1450),
            new Product("pack", "Day pack", 85),
            new Product("kettle", "Camp kettle", 28),
            new Product("compass", "Compass", 46));

    public static Product findById(String id) {
        return ALL.stream().filter(product -> product.id.equals(id)).findFirst().orElseThrow(NotFoundException::new);
    }
}
