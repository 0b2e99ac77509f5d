/** The engine's API: {@link io.sluice.Sluice} holds {@link io.sluice.Rules} and provides a {@link io.sluice.Guard} for each resource. */
@NullMarked
package io.sluice;

import org.jspecify.annotations.NullMarked;
