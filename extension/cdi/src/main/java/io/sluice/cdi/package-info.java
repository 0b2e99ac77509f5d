/** The API for applications: {@link io.sluice.cdi.Guarded} and its timeout exception. */
@NullMarked
package io.sluice.cdi;

import org.jspecify.annotations.NullMarked;
