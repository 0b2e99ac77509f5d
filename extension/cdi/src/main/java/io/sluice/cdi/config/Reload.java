package io.sluice.cdi.config;

import io.sluice.Rules;
import io.sluice.rule.ValidationError;
import java.util.List;

/**
 * The CDI event for a change of the configuration or of the console edits, whether it was applied or rejected.
 *
 * @param rules the rules that are active afterwards
 * @param faults the errors of the configuration and its sources; empty if all of it is active
 */
public record Reload(Rules rules, List<ValidationError> faults) {}
