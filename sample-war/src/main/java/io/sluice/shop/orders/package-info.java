/** Orders, and the backends that they depend on. */
@NullMarked
package io.sluice.shop.orders;

import org.jspecify.annotations.NullMarked;
