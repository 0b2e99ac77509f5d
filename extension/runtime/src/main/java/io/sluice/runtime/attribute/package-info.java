/** Reads the attributes of a call, such as {@code ip} or {@code arg:0}, from its context and arguments. */
@NullMarked
package io.sluice.runtime.attribute;

import org.jspecify.annotations.NullMarked;
