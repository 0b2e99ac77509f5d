package io.sluice.runtime.validation;

import io.sluice.Rules;
import io.sluice.rule.Rule;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.attribute.RequiredAttributes;
import java.lang.System.Logger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Validates rule sets against one application, at deployment and before every later change. It is thread-safe. */
public final class ApplicationValidator {
    private static final Logger LOGGER = System.getLogger("io.sluice");

    /** A suggestion compares a name with every resource name, which is too slow for thousands of errors. */
    private static final int MAX_ERRORS_WITH_SUGGESTIONS = 30;

    private final Supplier<Optional<ApplicationModel>> modelExtender;
    private ResourceIndex index;

    /** Creates a validator for a complete model. */
    public ApplicationValidator(ApplicationModel model) {
        this(model, Optional::empty);
    }

    /**
     * Creates a validator for a model that is expensive to complete, such as by scanning jars.
     *
     * @param model the initial model
     * @param modelExtender called repeatedly while a rule set has errors; returns a more complete model that replaces
     *     the current one, or empty if the current one is complete
     */
    public ApplicationValidator(ApplicationModel model, Supplier<Optional<ApplicationModel>> modelExtender) {
        this.modelExtender = modelExtender;
        index = new ResourceIndex(model);
    }

    /** Returns all errors: first those of the application's annotations, then those of {@code rules}. */
    public synchronized List<ValidationError> validate(Rules rules) {
        List<ValidationError> ruleErrors = validateRules(rules);
        while (!ruleErrors.isEmpty() && extendModel()) {
            ruleErrors = validateRules(rules);
        }
        List<ValidationError> declarationErrors = index.getModel().declarationErrors().stream()
                .sorted(Comparator.comparing(ValidationError::property))
                .toList();
        return Stream.of(declarationErrors, ruleErrors, SentinelCallerValidator.validate(rules))
                .flatMap(List::stream)
                .toList();
    }

    /** Logs a table of the rules and the resources that they match. */
    public synchronized void logRuleTable(Rules rules) {
        LOGGER.log(Logger.Level.INFO, RuleTableFormatter.formatTable(rules, index));
    }

    private List<ValidationError> validateRules(Rules rules) {
        List<String> roles =
                RequiredAttributes.of(rules, index.getModel().declaredRoles()).roles();
        List<ValidationError> errors = new ArrayList<>();
        for (Rule rule : rules.getAll()) {
            if (rule.mode() != Rule.Mode.DISABLED) {
                RuleContext context = new RuleContext(rules, rule, index, errors::add);
                new RuleResourceValidator(context, index).validate(errors.size() < MAX_ERRORS_WITH_SUGGESTIONS);
                new RuleAttributeValidator(context, index, roles).validate();
            }
        }
        return errors.stream().distinct().toList();
    }

    private boolean extendModel() {
        Optional<ApplicationModel> extendedModel = modelExtender.get();
        extendedModel.ifPresent(model -> index = new ResourceIndex(model));
        return extendedModel.isPresent();
    }
}
