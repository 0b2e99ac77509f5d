/** Derives the names of endpoints, such as {@code GET /orders/{id}}, from JAX-RS annotations. */
@NullMarked
package io.sluice.jaxrs.route;

import org.jspecify.annotations.NullMarked;
