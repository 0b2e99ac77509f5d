/** The interceptors of {@link io.sluice.cdi.Guarded}, which pass each call to its method's guard in the runtime. */
@NullMarked
package io.sluice.cdi.interceptor;

import org.jspecify.annotations.NullMarked;
