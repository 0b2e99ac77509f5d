/** The service provider interfaces: cluster stores, such as {@code sluice-redis}, and rule file formats. */
@NullMarked
package io.sluice.spi;

import org.jspecify.annotations.NullMarked;
