/** The products and the endpoints that list them. */
@NullMarked
package io.sluice.shop.catalog;

import org.jspecify.annotations.NullMarked;
