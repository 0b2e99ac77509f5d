/** The declaration of a guarded method and its handlers, independent of the container that discovered it. */
@NullMarked
package io.sluice.runtime.method;

import org.jspecify.annotations.NullMarked;
