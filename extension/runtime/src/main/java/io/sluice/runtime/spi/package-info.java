/**
 * The ports through which the runtime uses its container. {@code sluice-cdi} implements them. One more port,
 * {@code Invocation}, also holds the state of a call, and so is in {@code io.sluice.runtime.invocation}.
 */
@NullMarked
package io.sluice.runtime.spi;

import org.jspecify.annotations.NullMarked;
