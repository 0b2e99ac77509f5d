package io.sluice.shop.catalog;

import java.util.List;

/** A list of products. {@code fallback} is true if a rejection handler produced it. */
public record ProductList(List<Product> products, boolean fallback) {
    static ProductList of(List<Product> products) {
        return new ProductList(products, false);
    }
}
