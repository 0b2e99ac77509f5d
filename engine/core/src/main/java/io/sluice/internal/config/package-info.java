/**
 * Resolves the entries of config sources and rule files into one value for each property, with MicroProfile Config's
 * semantics. {@code Rules.read} and a deployment share {@code ConfigResolver}, so they read a file alike.
 */
@NullMarked
package io.sluice.internal.config;

import org.jspecify.annotations.NullMarked;
