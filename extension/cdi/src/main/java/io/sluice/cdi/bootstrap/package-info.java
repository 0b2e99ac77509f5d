/** The portable extension and the servlet initializer, which assemble the other packages. */
@NullMarked
package io.sluice.cdi.bootstrap;

import org.jspecify.annotations.NullMarked;
