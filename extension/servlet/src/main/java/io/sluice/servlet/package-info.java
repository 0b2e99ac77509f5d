/** The servlet filter, which encloses each request. */
@NullMarked
package io.sluice.servlet;

import org.jspecify.annotations.NullMarked;
