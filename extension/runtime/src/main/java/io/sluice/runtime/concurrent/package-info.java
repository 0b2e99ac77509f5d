/** The timer, executor and worker pools of one application. */
@NullMarked
package io.sluice.runtime.concurrent;

import org.jspecify.annotations.NullMarked;
