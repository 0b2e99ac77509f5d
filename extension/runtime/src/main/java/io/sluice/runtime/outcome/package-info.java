/** The classification of exceptions and HTTP statuses that guarded methods and endpoints share. */
@NullMarked
package io.sluice.runtime.outcome;

import org.jspecify.annotations.NullMarked;
