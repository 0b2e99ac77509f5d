/** Each library, configured for each case and called through its cheapest documented API. */
@NullMarked
package io.sluice.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
