/** Finds an application's guarded methods, resource classes and roles during deployment. */
@NullMarked
package io.sluice.cdi.discovery;

import org.jspecify.annotations.NullMarked;
