/** The JAX-RS filters that guard endpoints, and the HTTP response to a rejection. */
@NullMarked
package io.sluice.jaxrs;

import org.jspecify.annotations.NullMarked;
