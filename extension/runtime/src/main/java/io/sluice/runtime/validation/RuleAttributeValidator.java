package io.sluice.runtime.validation;

import io.sluice.internal.parse.NameSuggester;
import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.ResourcePattern;
import io.sluice.runtime.attribute.AttributeReference;
import io.sluice.runtime.validation.ResourceIndex.Match;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks that each resource pattern of one rule matches a resource that can supply each attribute that the rule reads.
 * A resource of {@code sluice.resources} can supply any attribute, since the application passes its values.
 */
final class RuleAttributeValidator {
    private static final Pattern TEMPLATE_VARIABLE = Pattern.compile("\\{([^}]*)}");

    /** Finds a wildcard value of {@code via} that could match the name of an endpoint. */
    private static final Pattern ENDPOINT_WILDCARD = Pattern.compile("^\\*|/|^\\p{Alpha}+ \\*");

    private final RuleContext context;
    private final ResourceIndex index;
    private final ApplicationModel model;
    private final List<String> knownRoles;

    RuleAttributeValidator(RuleContext context, ResourceIndex index, List<String> knownRoles) {
        this.context = context;
        this.index = index;
        this.knownRoles = knownRoles;
        model = index.getModel();
    }

    /** Reports the errors to the context. */
    void validate() {
        GlobalConfig globalConfig = context.getRules().getGlobalConfig();
        for (AttributeReference reference : AttributeReference.findAll(context.getRule(), globalConfig)) {
            if (reference.hasKind(Attribute.Kind.IP) && globalConfig.trustedProxies() == null) {
                context.reportError(
                        reference.property(),
                        "the attribute ip needs sluice.trusted-proxies: the CIDR blocks of your proxies, such as"
                                + " 10.0.0.0/8, or none");
            }
            context.forEachNonEmptyMatch((pattern, match) -> {
                String error = match.dynamic() ? null : findError(reference, match);
                if (error != null) {
                    context.reportError(
                            reference.property(),
                            "'" + pattern + "' cannot supply the attribute "
                                    + reference.attribute().name() + ": " + error);
                }
            });
        }
    }

    /** Returns why no resource of {@code match} can supply the attribute, or null if one can. */
    private @Nullable String findError(AttributeReference reference, Match match) {
        if (reference.requiresRequest() && !model.servesHttp()) {
            return "it is read from an HTTP request, and the application has neither JAX-RS nor servlets";
        }
        String selector = reference.attribute().getSelector();
        return switch (reference.attribute().kind()) {
            case RESOURCE, CALLER, IP, PRINCIPAL, HEADER, QUERY, COOKIE -> null;
            case ARG -> findArgumentError(selector, match.methods());
            case PATH -> findPathVariableError(selector, match);
            case VIA -> findViaError(reference.condition(), match);
            case BEAN -> findResolverBeanError(selector);
            case ROLE -> findRoleError(reference.condition());
        };
    }

    private static @Nullable String findArgumentError(String path, List<MethodModel> methods) {
        String error = "only a @Guarded method has arguments; for an endpoint, use path:, query: or header:";
        for (MethodModel method : methods) {
            error = method.argumentPathValidator().findError(path);
            if (error == null) {
                break;
            }
        }
        return error;
    }

    private @Nullable String findPathVariableError(String name, Match match) {
        // Any endpoint may call a guarded method, which then sees that endpoint's path variables.
        boolean matchesMethod = !match.methods().isEmpty();
        Collection<String> endpoints = matchesMethod ? model.endpoints() : match.endpoints();
        if (match.belowUnresolvedLocator()
                || (matchesMethod && model.hasUnresolvedLocators())
                || endpoints.stream().anyMatch(endpoint -> endpoint.contains("{" + name + "}"))) {
            return null;
        }
        List<String> availableAttributes = endpoints.stream()
                .flatMap(endpoint -> TEMPLATE_VARIABLE.matcher(endpoint).results())
                .map(variable -> "path:" + variable.group(1))
                .distinct()
                .toList();
        return "no path template has the variable {" + name + "}"
                + NameSuggester.formatSuggestion("path:" + name, availableAttributes);
    }

    private @Nullable String findViaError(@Nullable Condition condition, Match match) {
        if (match.methods().isEmpty()) {
            return "an endpoint has no enclosing guarded call";
        }
        if (condition == null) {
            return null;
        }
        List<String> names = index.getResourceNames();
        for (String literal : condition.getLiterals()) {
            boolean mayBeUnlistedEndpoint = model.hasUnresolvedLocators() && ResourcePattern.isEndpoint(literal);
            if (!mayBeUnlistedEndpoint
                    && names.stream().noneMatch(name -> name.equalsIgnoreCase(literal) && condition.matches(name))) {
                return "no @Guarded method or endpoint is named '" + literal + "'"
                        + NameSuggester.formatSuggestion(literal, names);
            }
        }
        List<String> unmatchedPatterns = condition.findUnmatchedPatterns(names).stream()
                .filter(pattern -> !(model.hasUnresolvedLocators()
                        && ENDPOINT_WILDCARD.matcher(pattern).find()))
                .toList();
        return unmatchedPatterns.isEmpty()
                ? null
                : "no @Guarded method or endpoint matches '" + String.join("|", unmatchedPatterns) + "'";
    }

    private @Nullable String findResolverBeanError(String beanName) {
        if (model.resolverBeanNames().contains(beanName)) {
            return null;
        }
        if (model.beanNames().contains(beanName)) {
            return "the bean '" + beanName + "' must implement Supplier<String> or Function<Call, String>";
        }
        return "no bean is @Named(\"" + beanName + "\")"
                + NameSuggester.formatSuggestion(beanName, model.resolverBeanNames());
    }

    private @Nullable String findRoleError(@Nullable Condition condition) {
        String hint = "a server cannot list a user's roles; declare the roles in @DeclareRoles";
        if (condition == null) {
            return knownRoles.isEmpty() ? hint : null;
        }
        List<String> unmatchedPatterns = condition.findUnmatchedPatterns(knownRoles);
        return unmatchedPatterns.isEmpty()
                ? null
                : "no known role matches '" + String.join("|", unmatchedPatterns) + "', and " + hint;
    }
}
