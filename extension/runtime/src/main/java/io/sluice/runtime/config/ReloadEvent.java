package io.sluice.runtime.config;

import io.sluice.Rules;
import io.sluice.rule.ValidationError;
import java.util.List;

/**
 * Reports a change of the configuration or of the console edits, whether it was applied or rejected.
 *
 * @param rules the rules that are active afterwards
 * @param errors the errors of the configuration and its sources; empty if all of it is active
 */
public record ReloadEvent(Rules rules, List<ValidationError> errors) {}
