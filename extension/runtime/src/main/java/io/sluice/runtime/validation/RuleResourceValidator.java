package io.sluice.runtime.validation;

import io.sluice.Rules;
import io.sluice.internal.parse.NameSuggester;
import io.sluice.internal.parse.ResourcePatternParser;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import io.sluice.runtime.validation.ResourceIndex.Match;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Checks that one rule's resources exist, and that they support the rule's properties. */
final class RuleResourceValidator {
    private final RuleContext context;
    private final ResourceIndex index;
    private final Rules rules;
    private final Rule rule;

    RuleResourceValidator(RuleContext context, ResourceIndex index) {
        this.context = context;
        this.index = index;
        rules = context.getRules();
        rule = context.getRule();
    }

    /** Reports the errors to the context; with {@code suggestNames}, each unmatched pattern gets a suggestion. */
    void validate(boolean suggestNames) {
        if (!matchesAllResources()) {
            context.getMatches().forEach((pattern, match) -> requireMatch("resource", pattern, match, suggestNames));
        }
        for (ResourcePattern pattern : rule.yieldTo()) {
            requireMatch("yield-to", pattern, index.findMatch(pattern, rules), suggestNames);
        }
        if (rule.isolation() != null) {
            validateIsolation(rule.isolation());
        }
        if (rule.queueing() != null) {
            reportMethods(
                    method -> method.ejb() && method.returnsStage(),
                    "max-wait",
                    "returns a stage from an EJB, so it cannot start after its container call has returned; guard a"
                            + " CDI bean that calls it");
        }
        context.forEachNonEmptyMatch((pattern, match) -> {
            if (!match.hasEndpoint()) {
                validateResponse(pattern, match);
            }
        });
    }

    /** Together, {@code *} and {@code /**} mean every resource, even if there are only guards or only endpoints. */
    private boolean matchesAllResources() {
        return rule.resources().stream().map(Object::toString).sorted().toList().equals(List.of("*", "/**"))
                && !context.getMatches().values().stream().allMatch(Match::isEmpty);
    }

    private void requireMatch(String property, ResourcePattern pattern, Match match, boolean suggestNames) {
        if (!match.isEmpty()) {
            return;
        }
        String hint = context.hasProperty(property)
                ? ""
                : "; a rule with no 'resource' property guards the resource that has its id as name";
        context.reportError(
                property,
                "the resource '" + pattern + "' matches no @Guarded method of a bean, no endpoint and none of"
                        + " sluice.resources" + hint
                        + (suggestNames ? formatSuggestion(toSluiceNotation(pattern)) : ""));
    }

    private static String toSluiceNotation(ResourcePattern pattern) {
        String text = pattern.toString();
        return ResourcePatternParser.isJoinedPath(text) ? text.replaceFirst(":/?", " /") : text;
    }

    private String formatSuggestion(String patternText) {
        List<String> names = new ArrayList<>(index.getResourceNames());
        rules.getGlobalConfig().resources().forEach(declared -> names.add(declared.toString()));
        Map<String, String> candidatesByErasedName = new LinkedHashMap<>();
        for (String name : names) {
            // A pattern without an HTTP method is compared with the paths alone.
            String candidate = patternText.startsWith("/") ? name.substring(Math.max(0, name.indexOf('/'))) : name;
            candidatesByErasedName.put(ResourceIndex.eraseVariableNames(candidate), candidate);
        }
        String erasedPattern = ResourceIndex.eraseVariableNames(patternText);
        String withoutFirstSegment = candidatesByErasedName.get(erasedPattern.replaceFirst("/[^/]+(?=/)", ""));
        if (withoutFirstSegment != null) {
            return "; a path starts below the application path, so did you mean " + withoutFirstSegment + "?";
        }
        String closest = NameSuggester.findClosest(erasedPattern, candidatesByErasedName.keySet());
        return closest == null ? "" : "; did you mean " + candidatesByErasedName.get(closest) + "?";
    }

    private void validateIsolation(Rule.Isolation isolation) {
        for (String property : List.of("timeout", "pool")) {
            if (context.hasProperty(property)) {
                context.forEachNonEmptyMatch((pattern, match) -> {
                    if (match.methods().isEmpty()) {
                        context.reportError(
                                property, "is only for @Guarded methods, and '" + pattern + "' matches none");
                    }
                });
            }
        }
        if (isolation.poolSize() > 0) {
            reportMethods(
                    method -> !method.supportsPool(),
                    "pool",
                    "is an EJB method, which supports a pool only if the bean is @Stateless, and the method returns no"
                            + " stage and is not @Retry, @Asynchronous or MANDATORY; guard a CDI bean that calls it");
        } else {
            reportMethods(
                    method -> !method.returnsStage() && !hasUnconditionalPool(method),
                    "timeout",
                    "is synchronous, so a timeout needs sluice.rule." + rule.id() + ".pool, such as 10; or return a"
                            + " CompletionStage");
        }
    }

    /** Returns whether an enforced rule runs every call of {@code method} on a pool. */
    private boolean hasUnconditionalPool(MethodModel method) {
        return rules.getAll().stream()
                .filter(other -> other.isolation() != null && other.isolation().poolSize() > 0)
                .filter(other -> other.mode() == Rule.Mode.ENFORCE)
                .filter(other -> other.conditions().when().isEmpty()
                        && other.conditions().unless().isEmpty())
                .anyMatch(other -> other.matchesResource(method.resourceName()));
    }

    /** Checks the {@code response} properties for a pattern that matches no endpoint itself. */
    private void validateResponse(ResourcePattern pattern, Match match) {
        Rule.Response response = rule.response();
        ApplicationModel model = index.getModel();
        boolean hasEndpoints = !model.endpoints().isEmpty() || model.hasUnresolvedLocators();
        if (response.status() != 0 || response.body() != null) {
            String property = response.status() != 0 ? "response.status" : "response.body";
            if (!hasEndpoints) {
                context.reportError(property, "has no effect: the application has no endpoint to send the response");
            } else if (!match.dynamic() && match.methods().stream().allMatch(MethodModel::handlesRejections)) {
                context.reportError(
                        property, "has no effect: '" + pattern + "' handles its rejections in onReject or fallback");
            }
        }
        if (response.quotaHeaders() && (!hasEndpoints || match.methods().isEmpty())) {
            context.reportError(
                    "response.quota-headers",
                    "has no effect: '" + pattern + "' matches neither an endpoint nor a @Guarded method that an"
                            + " endpoint can call");
        }
    }

    private void reportMethods(Predicate<MethodModel> isInvalid, String property, String explanation) {
        context.getMatches().values().stream()
                .flatMap(match -> match.methods().stream())
                .filter(isInvalid)
                .forEach(method ->
                        context.reportError(property, "the method " + method.displayName() + " " + explanation));
    }
}
