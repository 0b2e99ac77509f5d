/** The console's composition root. Applications call nothing in this module. */
@NullMarked
package io.sluice.console;

import org.jspecify.annotations.NullMarked;
