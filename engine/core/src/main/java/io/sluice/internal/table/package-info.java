/** The hash table that holds the keys of one rule, with expiry and eviction. {@link io.sluice.internal.table.KeyTable} has the design. */
@NullMarked
package io.sluice.internal.table;

import org.jspecify.annotations.NullMarked;
