/** The application that the server benchmarks deploy. */
@NullMarked
package io.sluice.benchmarks.web;

import org.jspecify.annotations.NullMarked;
