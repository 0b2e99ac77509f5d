/**
 * Code that exists because servers differ from each other or from the specifications. Each workaround has a
 * {@link io.sluice.cdi.compat.Workaround} annotation, which names the servers that need it and the test that covers it.
 */
@NullMarked
package io.sluice.cdi.compat;

import org.jspecify.annotations.NullMarked;
