/** Time series of each resource's traffic, and the limits recommended from them. */
@NullMarked
package io.sluice.console.history;

import org.jspecify.annotations.NullMarked;
