/** The per-thread context of a guarded call: its HTTP request and its enclosing resources. */
@NullMarked
package io.sluice.runtime.context;

import org.jspecify.annotations.NullMarked;
