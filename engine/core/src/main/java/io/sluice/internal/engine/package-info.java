/** The composition root: implements {@link io.sluice.Sluice}, {@link io.sluice.Guard} and {@link io.sluice.Monitor}. */
@NullMarked
package io.sluice.internal.engine;

import org.jspecify.annotations.NullMarked;
