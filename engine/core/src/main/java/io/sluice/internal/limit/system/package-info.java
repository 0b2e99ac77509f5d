/** System protection: {@code max-cpu}, {@code max-load} and {@code max-latency}, and the sensors that they read. */
@NullMarked
package io.sluice.internal.limit.system;

import org.jspecify.annotations.NullMarked;
