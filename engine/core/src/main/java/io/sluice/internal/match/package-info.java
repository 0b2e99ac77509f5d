/**
 * Implements the matching interfaces of {@code io.sluice.rule} with hash sets, globs and CIDR sets, and parses IP
 * addresses. Clients control the values that are matched, so no configured pattern runs as a regular expression.
 */
@NullMarked
package io.sluice.internal.match;

import org.jspecify.annotations.NullMarked;
