/** The job scheduler and simulated latency. */
@NullMarked
package io.sluice.shop.time;

import org.jspecify.annotations.NullMarked;
