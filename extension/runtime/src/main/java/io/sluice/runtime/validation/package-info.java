/**
 * Validates rules against an {@link io.sluice.runtime.validation.ApplicationModel}, so that a rule that could never
 * take effect is reported as an error.
 */
@NullMarked
package io.sluice.runtime.validation;

import org.jspecify.annotations.NullMarked;
