package io.sluice.sentinel;

import io.sluice.internal.parse.RuleFiles;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Translates the entries of one file, by dispatching each to the translator of its kind. */
final class EntryTranslator {
    private static final int MAX_DRAFTS = 20_000;

    private final FlowTranslator flowTranslator = new FlowTranslator();
    private final DegradeTranslator degradeTranslator = new DegradeTranslator();
    private final AuthorityTranslator authorityTranslator = new AuthorityTranslator();
    private final @Nullable EntryKind expectedKind;
    private final boolean hasGatewayEntries;

    private EntryTranslator(@Nullable EntryKind expectedKind, boolean hasGatewayEntries) {
        this.expectedKind = expectedKind;
        this.hasGatewayEntries = hasGatewayEntries;
    }

    /**
     * Returns the drafts of {@code entries}, and reports each entry that cannot be translated.
     *
     * @param expectedKind the kind that every entry must have; null to infer each kind
     */
    static List<RuleDraft> translateAll(
            List<SentinelEntry> entries, @Nullable EntryKind expectedKind, Consumer<ValidationError> errors) {
        boolean hasGatewayEntries = entries.stream().anyMatch(entry -> EntryKind.inferFrom(entry) == EntryKind.GATEWAY);
        var translator = new EntryTranslator(expectedKind, hasGatewayEntries);
        var drafts = new ArrayList<RuleDraft>();
        long valueLength = 0;
        for (SentinelEntry entry : translator.registerEntries(entries, errors)) {
            try {
                for (RuleDraft draft : translator.translate(entry)) {
                    drafts.add(draft);
                    valueLength += draft.computeValueLength();
                }
            } catch (TranslationException e) {
                errors.accept(entry.createError(e.getMessage()));
            }
            // Each limitApp=other rule repeats the named callers, so the properties can be larger than the file.
            if (drafts.size() > MAX_DRAFTS || valueLength > RuleFiles.MAX_BYTES) {
                errors.accept(entry.createError("exceeds the file's limit of " + MAX_DRAFTS + " rules or "
                        + RuleFiles.MAX_BYTES + " characters of values"));
                return List.of();
            }
        }
        return List.copyOf(drafts);
    }

    /** Keeps the first of the drafts that have equal properties. Sentinel also treats identical rules as one. */
    static List<RuleDraft> removeDuplicates(List<RuleDraft> drafts) {
        var seenProperties = new HashSet<Map<String, String>>();
        return drafts.stream()
                .filter(draft -> seenProperties.add(draft.getProperties()))
                .toList();
    }

    /** The first pass, which registers what other entries exclude. Returns the entries that caused no error. */
    private List<SentinelEntry> registerEntries(List<SentinelEntry> entries, Consumer<ValidationError> errors) {
        var validEntries = new ArrayList<SentinelEntry>();
        for (SentinelEntry entry : entries) {
            try {
                switch (resolveKind(entry)) {
                    case FLOW -> flowTranslator.registerCaller(entry);
                    case DEGRADE -> degradeTranslator.registerResource(entry);
                    default -> {}
                }
                validEntries.add(entry);
            } catch (TranslationException e) {
                errors.accept(entry.createError(e.getMessage()));
            }
        }
        return validEntries;
    }

    private EntryKind resolveKind(SentinelEntry entry) throws TranslationException {
        EntryKind inferredKind = EntryKind.inferFrom(entry);
        if (expectedKind == null) {
            inferredKind.checkNoConflictingField(entry);
            return hasGatewayEntries && EntryKind.isAmbiguous(entry) ? EntryKind.GATEWAY : inferredKind;
        }
        if (inferredKind != expectedKind && !(EntryKind.isAmbiguous(entry) && expectedKind == EntryKind.DEGRADE)) {
            throw new TranslationException(
                    "type",
                    "is " + expectedKind.getName() + ", but the entry has the fields of " + inferredKind.getName());
        }
        return expectedKind;
    }

    private List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        return switch (resolveKind(entry)) {
            case FLOW -> flowTranslator.translate(entry);
            case DEGRADE -> degradeTranslator.translate(entry);
            case AUTHORITY -> authorityTranslator.translate(entry);
            case SYSTEM -> SystemTranslator.translate(entry);
            case PARAM -> HotParameterTranslator.translate(entry);
            case GATEWAY -> GatewayTranslator.translate(entry);
            // An API group defines no rule.
            case API_GROUP -> List.of();
        };
    }
}
