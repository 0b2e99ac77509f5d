package io.sluice.sentinel;

import java.util.List;
import java.util.Locale;

/** The kinds of Sentinel entry. The JSON has no type field, so the kind is inferred from the fields that are present. */
enum EntryKind {
    API_GROUP("apiName", "predicateItems"),
    SYSTEM("highestSystemLoad", "highestCpuUsage", "avgRt", "maxThread", "qps"),
    GATEWAY("resourceMode", "intervalSec", "interval", "intervalUnit", "burst", "maxQueueingTimeoutMs", "paramItem"),
    PARAM("paramIdx", "paramFlowItemList", "durationInSec"),
    DEGRADE("timeWindow", "slowRatioThreshold", "minRequestAmount", "statIntervalMs"),
    AUTHORITY,
    FLOW;

    /** The fields that only this kind has. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> identifyingFields;

    EntryKind(String... identifyingFields) {
        this.identifyingFields = List.of(identifyingFields);
    }

    static EntryKind inferFrom(SentinelEntry entry) {
        for (EntryKind kind : values()) {
            if (kind.identifyingFields.stream().anyMatch(entry::hasAnyField)) {
                return kind;
            }
        }
        return entry.hasAnyField("limitApp") && !entry.hasAnyField("count", "grade") ? AUTHORITY : FLOW;
    }

    /**
     * Throws if {@code entry}, whose inferred kind is this one, also has a field of another kind. Sentinel is told the
     * kind of a file and ignores such a field, so either of the two may be the stray one.
     */
    void checkNoConflictingField(SentinelEntry entry) throws TranslationException {
        List<String> conflictingFields = switch (this) {
            case API_GROUP -> List.of("count");
            // A rule on one resource may be written with qps or maxThread in place of count.
            case SYSTEM ->
                entry.hasAnyField("highestSystemLoad", "highestCpuUsage", "avgRt")
                        ? List.of("count")
                        : List.of("count", "resource");
            case GATEWAY ->
                List.of(
                        "paramIdx",
                        "timeWindow",
                        "refResource",
                        "warmUpPeriodSec",
                        "maxQueueingTimeMs",
                        "clusterConfig");
            case PARAM -> List.of("timeWindow", "refResource");
            case DEGRADE ->
                DEGRADE.identifyingFields.stream().filter(entry::hasAnyField).count() > 1
                        ? List.of()
                        : List.of("controlBehavior", "strategy", "refResource", "warmUpPeriodSec", "maxQueueingTimeMs");
            case AUTHORITY -> List.of("controlBehavior", "refResource");
            case FLOW -> List.of();
        };
        String conflictingField = conflictingFields.stream()
                .filter(entry::hasAnyField)
                .findFirst()
                .orElse(null);
        if (this == GATEWAY && !entry.getString("limitApp", "default").equals("default")) {
            conflictingField = "limitApp";
        }
        if (conflictingField != null) {
            throw new TranslationException(
                    identifyingFields.stream()
                            .filter(entry::hasAnyField)
                            .findFirst()
                            .orElse("limitApp without count"),
                    "marks the kind " + getName() + ", which has no field " + conflictingField
                            + "; remove the field that does not belong to this rule");
        }
        // The dashboard writes interval together with intervalUnit, so on its own it may be a stray field of a flow
        // rule.
        if (identifyingFields.stream().filter(entry::hasAnyField).toList().equals(List.of("interval"))) {
            throw new TranslationException(
                    "interval", "is the only gateway field; add intervalUnit for a gateway rule, or remove interval");
        }
    }

    /** Returns whether {@code entry} has only fields that several kinds share, so that its context decides its kind. */
    static boolean isAmbiguous(SentinelEntry entry) {
        return inferFrom(entry) == FLOW
                && !entry.hasAnyField(
                        "limitApp",
                        "strategy",
                        "refResource",
                        "warmUpPeriodSec",
                        "maxQueueingTimeMs",
                        "burstCount",
                        "clusterMode",
                        "regex");
    }

    /** Returns the name in lower case. It is the prefix of generated rule ids, which must stay stable. */
    String getName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
