/** Calls that wait for admission. {@link io.sluice.internal.queue.WaitQueueScheduler} describes the protocol. */
@NullMarked
package io.sluice.internal.queue;

import org.jspecify.annotations.NullMarked;
