package io.sluice.console.edit;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import io.sluice.runtime.config.RuleEdit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** An immutable set of stored edits, sorted by rule id and then by sequence number. */
public record EditSet(List<StoredEdit> edits) {
    /** The origin of every value that an edit sets. */
    public static final String ORIGIN = "the console";

    static final EditSet EMPTY = new EditSet(List.of());

    public EditSet {
        edits = edits.stream()
                .sorted(comparing(StoredEdit::ruleId).thenComparingInt(StoredEdit::sequenceNumber))
                .toList();
    }

    /** Returns the edits of one rule, earliest first. */
    public List<StoredEdit> getEditsOf(String ruleId) {
        return edits.stream().filter(edit -> edit.ruleId().equals(ruleId)).toList();
    }

    /** Returns the net effect of one rule's edits. */
    public RuleEdit mergeEdits(String ruleId) {
        return mergeInOrder(ruleId, getEditsOf(ruleId));
    }

    /** Returns the net effect of the edits of each rule. */
    Collection<RuleEdit> mergeAllEdits() {
        return edits.stream().collect(groupingBy(StoredEdit::ruleId)).entrySet().stream()
                .map(entry -> mergeInOrder(entry.getKey(), entry.getValue()))
                .toList();
    }

    int getNextSequenceNumber(String ruleId) {
        return getEditsOf(ruleId).stream()
                        .mapToInt(StoredEdit::sequenceNumber)
                        .max()
                        .orElse(0)
                + 1;
    }

    /** Adds {@code newEdit}, and drops the earlier edits of its rule that stay fully masked until they expire. */
    EditSet withEdit(StoredEdit newEdit) {
        List<StoredEdit> allEdits = new ArrayList<>(edits);
        allEdits.add(newEdit);
        return new EditSet(allEdits)
                .filterEdits(edit -> !newEdit.takesPrecedenceOver(edit) || canTakeEffect(edit, allEdits));
    }

    EditSet withoutRule(String ruleId) {
        return filterEdits(edit -> !edit.ruleId().equals(ruleId));
    }

    EditSet withoutExpired(Instant now) {
        return filterEdits(edit -> edit.expiresAt() == null || edit.expiresAt().isAfter(now));
    }

    private EditSet filterEdits(Predicate<StoredEdit> predicate) {
        return edits.stream().allMatch(predicate)
                ? this
                : new EditSet(edits.stream().filter(predicate).toList());
    }

    private static boolean canTakeEffect(StoredEdit edit, List<StoredEdit> allEdits) {
        List<StoredEdit> laterEdits = allEdits.stream()
                .filter(other -> other.takesPrecedenceOver(edit) && other.expiresNoEarlierThan(edit))
                .toList();
        return edit.replacesRule()
                ? laterEdits.stream().noneMatch(StoredEdit::replacesRule)
                : edit.properties().keySet().stream()
                        .anyMatch(property -> laterEdits.stream()
                                .noneMatch(other -> other.toRuleEdit().affectsProperty(property)));
    }

    private static RuleEdit mergeInOrder(String ruleId, List<StoredEdit> ruleEdits) {
        Map<String, String> properties = new HashMap<>();
        for (StoredEdit edit : ruleEdits) {
            if (edit.replacesRule()) {
                properties.clear();
            }
            properties.putAll(edit.properties());
        }
        return new RuleEdit(ruleId, properties, ruleEdits.stream().anyMatch(StoredEdit::replacesRule), ORIGIN);
    }
}
