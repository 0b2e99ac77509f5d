/** The objects that the interceptors and filters of one application share. */
@NullMarked
package io.sluice.runtime;

import org.jspecify.annotations.NullMarked;
