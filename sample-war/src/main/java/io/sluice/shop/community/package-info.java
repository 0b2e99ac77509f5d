/** Reviews, wishes, newsletters and the live room. */
@NullMarked
package io.sluice.shop.community;

import org.jspecify.annotations.NullMarked;
