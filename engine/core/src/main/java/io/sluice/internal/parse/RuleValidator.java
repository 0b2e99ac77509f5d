package io.sluice.internal.parse;

import static io.sluice.internal.parse.ConfigKey.*;

import io.sluice.rule.Attribute;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reports the properties of one rule that are ineffective or that conflict with each other. */
record RuleValidator(Rule rule, ConfigSection section, ConfigSection globalSection) {
    private static final int MAX_RATES = 16;
    private static final int MAX_KEY_ATTRIBUTES = 16;
    private static final String SEPARATE_RULE_HINT = "; move one of them to a separate rule";

    /**
     * Reports each validation error to {@code section}.
     *
     * @param hasUnknownProperty whether an invalid property name was reported for this rule. It may be a misspelled
     *     limit, so the rule is not also reported for having no limit.
     */
    void validate(boolean hasUnknownProperty) {
        boolean hasIneffectiveProperty = validatePrerequisites();
        if (!hasUnknownProperty && !hasIneffectiveProperty && !canReject() && !section.isAnySet(TIMEOUT, PRIORITY)) {
            section.reportError(
                    section.getConfiguredProperties().getFirst(),
                    "has no effect, because rule " + section.getRuleId() + " has no limit; add a property such as rate,"
                            + " concurrency or breaker.error-ratio, or check the rule id");
        }
        validateRates();
        validateConcurrency();
        validateAttributes();
        validateYieldTo();
        validateScope();
        int status = section.getInt(RESPONSE_STATUS);
        reportIf(
                RESPONSE_BODY, status == 204 || status == 205 || status == 304, "cannot be sent with status " + status);
    }

    /** Reports each property whose prerequisite is missing, and returns whether there is one. */
    private boolean validatePrerequisites() {
        boolean reported = false;
        for (ConfigKey property : section.getConfiguredProperties()) {
            if (findMissingPrerequisite(property) instanceof String prerequisite) {
                section.reportError(
                        property, "has no effect without " + prerequisite + "; add that, or remove this property");
                reported = true;
            }
        }
        return reported;
    }

    /** Returns a description of what {@code property} requires and the rule lacks, or null. */
    private @Nullable String findMissingPrerequisite(ConfigKey property) {
        return switch (property) {
            case ALGORITHM, BURST, WARM_UP, COST, COUNTS -> describeIfUnmet(section.isSet(RATE), "rate");
            case RESPONSE_QUOTA_HEADERS ->
                describeIfUnmet(section.isSet(RATE) || !section.getBoolean(property), "rate");
            case BAN -> describeIfUnmet(section.isSet(RATE) && section.isSet(PER), "rate and per");
            case MIN_CONCURRENCY, MAX_CONCURRENCY ->
                describeIfUnmet(mayHaveKeyword(CONCURRENCY, "auto"), "concurrency=auto");
            case MAX_WAIT -> describeIfUnmet(hasLimiterState(), "rate, concurrency or a circuit breaker");
            case MAX_WAITING -> describeIfUnmet(section.isAnySet(MAX_WAIT, POOL), "max-wait or pool");
            case BREAKER_SLOW_RATIO -> describeIfUnmet(section.isSet(BREAKER_SLOW_AFTER), "breaker.slow-after");
            case BREAKER_SLOW_AFTER -> describeIfUnmet(section.isSet(BREAKER_SLOW_RATIO), "breaker.slow-ratio");
            case BREAKER_WINDOW, BREAKER_MIN_CALLS, BREAKER_OPEN_FOR, BREAKER_PROBES ->
                describeIfUnmet(hasBreaker(), "breaker.error-ratio, breaker.error-count or breaker.slow-ratio");
            case PER ->
                describeIfUnmet(
                        hasLimiterState() || section.isSet(REFUSE), "rate, concurrency, a circuit breaker or refuse");
            case MAX_KEYS ->
                describeIfUnmet(
                        section.isSet(PER) && hasLimiterState(), "per and a rate, concurrency or circuit breaker");
            case IGNORE_CASE -> describeIfUnmet(section.isAnySet(PER, WHEN, UNLESS, ALLOW, DENY), "per or a condition");
            case FAILURE_STATUS ->
                describeIfUnmet(
                        hasBreaker() || mayHaveKeyword(COUNTS, "failures"), "a circuit breaker or counts=failures");
            case YIELD_TO -> describeIfUnmet(section.isAnySet(RATE, CONCURRENCY), "rate or concurrency");
            case RESPONSE_STATUS, RESPONSE_BODY ->
                describeIfUnmet(canReject(), "a property that rejects calls, such as rate");
            case RESPONSE_TYPE -> describeIfUnmet(section.isSet(RESPONSE_BODY), "response.body");
            case SCOPE ->
                describeIfUnmet(section.isAnySet(RATE, CONCURRENCY) || !hasSharedScope(), "rate or concurrency");
            case ON_OUTAGE -> describeIfUnmet(mayHaveKeyword(SCOPE, "cluster"), "scope=cluster");
            default -> null;
        };
    }

    private void validateRates() {
        List<Rate> rates = section.getList(RATE, Rate.class);
        reportIf(RATE, rates.size() > MAX_RATES, "lists more than " + MAX_RATES + " rates");
        reportIf(RATE, hasDuplicates(rates, Rate::periodNanos), "lists two rates with the same period; keep the lower");
        reportIf(
                BURST,
                section.isSet(ALGORITHM) && !mayHaveKeyword(ALGORITHM, "token-bucket"),
                "has no effect with this algorithm; set algorithm=token-bucket, or remove this property");
        reportIf(BURST, rates.size() > 1, "cannot apply to several rates; move the other rates to a separate rule");
    }

    private void validateConcurrency() {
        int maxLimit = section.getInt(MAX_CONCURRENCY);
        reportIf(
                MIN_CONCURRENCY,
                maxLimit > 0 && section.getInt(MIN_CONCURRENCY) > maxLimit,
                "is above max-concurrency=" + maxLimit);
        reportIf(
                POOL,
                section.isSet(PER),
                "is shared by all calls, so it cannot be combined with per" + SEPARATE_RULE_HINT);
    }

    private void validateAttributes() {
        List<Attribute> keyAttributes = section.getList(PER, Attribute.class);
        reportIf(
                PER,
                keyAttributes.size() > MAX_KEY_ATTRIBUTES,
                "lists more than " + MAX_KEY_ATTRIBUTES + " attributes");
        reportIf(
                PER,
                hasDuplicates(keyAttributes, RuleValidator::normalizeName),
                "lists an attribute twice; remove the duplicate");
        Attribute cost = section.getValue(COST, Attribute.class);
        reportIf(
                COST,
                cost != null && (cost.kind() == Attribute.Kind.IP || cost.kind() == Attribute.Kind.RESOURCE),
                "names an attribute that is not numeric; use one such as arg:0.size or query:count");
        reportIf(UNLESS, shareCondition(WHEN, UNLESS), "repeats a condition of when, so the rule would never apply");
    }

    private void validateYieldTo() {
        reportIf(
                YIELD_TO,
                section.isSet(PER),
                "measures all calls of another resource, so it cannot be combined with per" + SEPARATE_RULE_HINT);
        reportIf(
                YIELD_TO,
                hasSharedScope(),
                "measures only this node's calls, so it cannot be combined with scope" + SEPARATE_RULE_HINT);
        reportIf(
                YIELD_TO,
                section.hasKeyword(CONCURRENCY, "auto"),
                "requires a fixed limit, so it cannot be combined with concurrency=auto" + SEPARATE_RULE_HINT);
        var ownResources = new HashSet<>(rule.resources());
        reportIf(
                YIELD_TO,
                rule.yieldTo().stream().anyMatch(ownResources::contains),
                "names this rule's own resource; name the resource that takes precedence");
    }

    private void validateScope() {
        reportIf(
                SCOPE,
                hasSharedScope() && !globalSection.isSet(CLUSTER_URI),
                "requires a cluster store; set " + CLUSTER_URI.getName());
        reportIf(
                SCOPE,
                section.hasKeyword(SCOPE, "cluster") && !section.isSet(ON_OUTAGE),
                "requires a policy for when the cluster store is unavailable; set "
                        + ON_OUTAGE.getFullName(section.getRuleId()) + " to split, refuse or admit");
        reportIf(
                SCOPE,
                hasSharedScope() && section.hasKeyword(CONCURRENCY, "auto"),
                "cannot be combined with concurrency=auto, which each node computes independently"
                        + SEPARATE_RULE_HINT);
        reportIf(
                MAX_WAIT,
                section.hasKeyword(SCOPE, "cluster") && section.hasKeyword(MODE, "shadow"),
                "is not supported in shadow mode with scope=cluster; unset it until the rule is enforced");
        for (ConfigKey property : List.of(SCOPE, ON_OUTAGE)) {
            reportIf(
                    property,
                    section.hasKeyword(property, "split") && !globalSection.isSet(CLUSTER_NODES),
                    "requires the node count to assume until the cluster store responds; set "
                            + CLUSTER_NODES.getName());
        }
    }

    private boolean hasBreaker() {
        return section.isAnySet(BREAKER_ERROR_RATIO, BREAKER_ERROR_COUNT, BREAKER_SLOW_RATIO);
    }

    /** Returns whether the rule has a limit whose state {@code per} can partition and that a call can wait for. */
    private boolean hasLimiterState() {
        return section.isAnySet(RATE, CONCURRENCY) || hasBreaker();
    }

    private boolean canReject() {
        return hasLimiterState() || section.isAnySet(POOL, ALLOW, DENY, REFUSE, MAX_CPU, MAX_LOAD, MAX_LATENCY);
    }

    private boolean hasSharedScope() {
        return !section.hasKeyword(SCOPE, "node");
    }

    /** An invalid value, which is already reported, may be a misspelling of {@code keyword}. */
    private boolean mayHaveKeyword(ConfigKey property, String keyword) {
        return section.hasKeyword(property, keyword) || section.isInvalid(property);
    }

    private boolean shareCondition(ConfigKey first, ConfigKey second) {
        return !Collections.disjoint(
                new HashSet<>(section.getList(first, ParsedCondition.class)),
                section.getList(second, ParsedCondition.class));
    }

    /** Reports {@code message} if {@code violated} is true and {@code property} is set. */
    private void reportIf(ConfigKey property, boolean violated, String message) {
        if (violated && section.isSet(property)) {
            section.reportError(property, message);
        }
    }

    private static @Nullable String describeIfUnmet(boolean met, String prerequisite) {
        return met ? null : prerequisite;
    }

    /** Header names are case-insensitive. */
    private static String normalizeName(Attribute attribute) {
        return attribute.kind() == Attribute.Kind.HEADER ? attribute.name().toLowerCase(Locale.ROOT) : attribute.name();
    }

    private static <T> boolean hasDuplicates(List<T> elements, Function<T, Object> keyExtractor) {
        return elements.stream().map(keyExtractor).distinct().count() < elements.size();
    }
}
