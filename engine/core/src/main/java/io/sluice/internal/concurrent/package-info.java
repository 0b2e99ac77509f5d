/** The engine's clock, executors and spin lock. Nothing in this package depends on rules or limits. */
@NullMarked
package io.sluice.internal.concurrent;

import org.jspecify.annotations.NullMarked;
