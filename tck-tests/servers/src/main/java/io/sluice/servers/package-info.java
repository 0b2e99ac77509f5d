/** Runs real application servers for tests. The entry point is {@link io.sluice.servers.Server#builder}. */
@NullMarked
package io.sluice.servers;

import org.jspecify.annotations.NullMarked;
