package io.sluice.internal.parse;

import io.sluice.internal.match.ConditionValue;
import io.sluice.internal.match.JoinedPathPattern;
import io.sluice.rule.Attribute;
import io.sluice.rule.ResourcePattern;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Replaces the names in {@code sluice.aliases} and {@code sluice.resource-groups} with their targets. */
record AliasResolver(Map<ResourcePattern, List<ResourcePattern>> targetsByName) {
    /** Returns the targets of {@code pattern} if it is an alias or a group, otherwise {@code pattern}. */
    List<ResourcePattern> resolvePattern(ResourcePattern pattern) {
        List<ResourcePattern> targets = findTargets(pattern);
        return targets.isEmpty() ? List.of(pattern) : targets;
    }

    /** Returns {@code condition} with each name replaced, if its values are resource names. */
    ParsedCondition resolveCondition(ParsedCondition condition) {
        if (!mayContainAlias(condition)) {
            return condition;
        }
        return new ParsedCondition(
                condition.attribute(),
                condition.values().stream().flatMap(this::resolveValue).toList());
    }

    /** Returns the number of characters that {@link #resolveCondition} would copy from targets into the condition. */
    long computeExpansionLength(ParsedCondition condition) {
        if (!mayContainAlias(condition)) {
            return 0;
        }
        return condition.values().stream()
                .mapToLong(value -> computeLength(findTargets(value)))
                .sum();
    }

    /** Returns the number of characters in the targets of {@code pattern} if it is a group of several, otherwise 0. */
    long computeExpansionLength(ResourcePattern pattern) {
        List<ResourcePattern> targets = resolvePattern(pattern);
        return targets.size() > 1 ? computeLength(targets) : 0;
    }

    private static long computeLength(List<ResourcePattern> targets) {
        return targets.stream().mapToLong(target -> target.toString().length()).sum();
    }

    private boolean mayContainAlias(ParsedCondition condition) {
        Attribute.Kind kind = condition.attribute().kind();
        return !targetsByName.isEmpty() && (kind == Attribute.Kind.VIA || kind == Attribute.Kind.RESOURCE);
    }

    private Stream<ConditionValue> resolveValue(ConditionValue value) {
        List<ResourcePattern> targets = findTargets(value);
        return targets.isEmpty() ? Stream.of(value) : targets.stream().map(AliasResolver::toConditionValue);
    }

    private static ConditionValue toConditionValue(ResourcePattern target) {
        if (target.getExactName() instanceof String exactName) {
            return ConditionValue.ofLiteral(exactName);
        }
        String text = target.toString();
        return text.contains("*") ? ConditionValue.ofGlob(text) : ConditionValue.ofLiteral(text);
    }

    private List<ResourcePattern> findTargets(ConditionValue value) {
        if (value.wildcard()) {
            return List.of();
        }
        return findTargets(
                JoinedPathPattern.tryParse(value.text()) instanceof JoinedPathPattern joinedPath
                        ? joinedPath
                        : ResourcePatternParser.createLiteral(value.text()));
    }

    private List<ResourcePattern> findTargets(ResourcePattern pattern) {
        if (targetsByName.isEmpty()) {
            return List.of();
        }
        return listSpellings(pattern).stream()
                .map(targetsByName::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(List.of());
    }

    /**
     * Returns the alias names that apply to {@code pattern}, in order of precedence. {@code GET:/orders} is equivalent
     * to both {@code 'GET:/orders'} and {@code GET /orders}, but those two are different resources.
     */
    private static List<ResourcePattern> listSpellings(ResourcePattern pattern) {
        if (pattern instanceof JoinedPathPattern joinedPath) {
            ResourcePattern literal = ResourcePatternParser.createLiteral(joinedPath.toString());
            return joinedPath.path().startsWith("/")
                    ? List.of(
                            pattern,
                            literal,
                            ResourcePatternParser.createEndpoint(List.of(joinedPath.method()), joinedPath.path()))
                    : List.of(pattern, literal);
        }
        String name = Objects.requireNonNullElseGet(pattern.getExactName(), pattern::toString);
        return JoinedPathPattern.tryParse(name.replace(" /", ":/")) instanceof JoinedPathPattern joinedPath
                ? List.of(pattern, joinedPath)
                : List.of(pattern);
    }
}
