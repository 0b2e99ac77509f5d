package io.sluice;

import io.sluice.rule.ValidationError;
import java.util.List;

/** Thrown for rules that fail validation. The message lists every validation error, one on each line. */
public class InvalidRulesException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final List<ValidationError> errors;

    /** Creates an exception for {@code errors}, which must not be empty. */
    public InvalidRulesException(List<ValidationError> errors) {
        super(formatMessage(errors));
        this.errors = List.copyOf(errors);
    }

    private static String formatMessage(List<ValidationError> errors) {
        var message = new StringBuilder("Sluice's rules have ")
                .append(errors.size())
                .append(errors.size() == 1 ? " validation error:" : " validation errors:");
        errors.forEach(error -> message.append("\n  ").append(error));
        return message.toString();
    }

    /** Returns every validation error, in the order of detection. */
    public List<ValidationError> faults() {
        return errors;
    }
}
