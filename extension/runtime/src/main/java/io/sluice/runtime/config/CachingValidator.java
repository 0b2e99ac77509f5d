package io.sluice.runtime.config;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/**
 * Validates rule sets against the application, and caches the valid ones for the duration of one reload or edit. The
 * engine's own check of the same rules then needs no second validation.
 */
final class CachingValidator {
    private final Function<Rules, List<ValidationError>> applicationValidator;

    /** Also read by application threads, through {@link #requireValid}. */
    private final List<Rules> validRuleSets = new CopyOnWriteArrayList<>();

    CachingValidator(Function<Rules, List<ValidationError>> applicationValidator) {
        this.applicationValidator = applicationValidator;
    }

    /** Returns the errors of {@code rules}, and caches the result until {@link #clear} if there are none. */
    List<ValidationError> validate(Rules rules) {
        List<ValidationError> errors = findErrors(rules);
        if (errors.isEmpty()) {
            validRuleSets.add(rules);
        }
        return errors;
    }

    /** The engine's check, which {@code Sluice.override} also runs. It reads the cache and never adds to it. */
    void requireValid(Rules rules) {
        List<ValidationError> errors = findErrors(rules);
        if (!errors.isEmpty()) {
            throw new InvalidRulesException(errors);
        }
    }

    /** Ends the current reload or edit. Equal rules may be invalid later, since validity also depends on origins. */
    void clear() {
        validRuleSets.clear();
    }

    private List<ValidationError> findErrors(Rules rules) {
        // sluice.enabled=false must take effect even if the rules do not match the application.
        if (!rules.getGlobalConfig().enabled() || validRuleSets.contains(rules)) {
            return List.of();
        }
        return List.copyOf(applicationValidator.apply(rules));
    }
}
