/** Implements the runtime's ports with CDI, EJB, Jakarta Transactions and Jakarta Concurrency. */
@NullMarked
package io.sluice.cdi.platform;

import org.jspecify.annotations.NullMarked;
