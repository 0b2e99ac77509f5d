/** The router, and one endpoint class for each group of paths. */
@NullMarked
package io.sluice.console.api;

import org.jspecify.annotations.NullMarked;
