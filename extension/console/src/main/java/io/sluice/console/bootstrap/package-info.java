/** Installs the console in a Jakarta EE application. No other package uses CDI, Servlet or MicroProfile. */
@NullMarked
package io.sluice.console.bootstrap;

import org.jspecify.annotations.NullMarked;
