package io.sluice.console.edit;

import io.sluice.runtime.config.RuleEdit;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One request's change to one rule. A later edit takes precedence over the earlier edits of its rule, whose values
 * become active again when it expires.
 *
 * @param sequenceNumber its position among the rule's edits, starting at 1
 * @param replacesRule whether it masks all properties of earlier edits and of the configuration
 * @param createdAt null for properties added to the file manually
 * @param expiresAt null for a permanent edit
 */
public record StoredEdit(
        String ruleId,
        int sequenceNumber,
        boolean replacesRule,
        Map<String, String> properties,
        String author,
        @Nullable Instant createdAt,
        @Nullable Instant expiresAt) {

    public StoredEdit {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    /** Returns the identifier under which both repositories store this edit. */
    String getId() {
        return ruleId + "." + sequenceNumber;
    }

    RuleEdit toRuleEdit() {
        return new RuleEdit(ruleId, properties, replacesRule, EditSet.ORIGIN);
    }

    boolean takesPrecedenceOver(StoredEdit other) {
        return ruleId.equals(other.ruleId) && sequenceNumber > other.sequenceNumber;
    }

    boolean expiresNoEarlierThan(StoredEdit other) {
        return expiresAt == null || (other.expiresAt != null && !expiresAt.isBefore(other.expiresAt));
    }

    StoredEdit withProperties(Map<String, String> newProperties) {
        return new StoredEdit(ruleId, sequenceNumber, replacesRule, newProperties, author, createdAt, expiresAt);
    }

    StoredEdit withExpiry(@Nullable Instant newExpiresAt) {
        return new StoredEdit(ruleId, sequenceNumber, replacesRule, properties, author, createdAt, newExpiresAt);
    }
}
