package io.sluice.sentinel;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import io.sluice.spi.RuleFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Adds Sentinel's {@code .json} files to the formats of {@code Rules.read} and {@code sluice.files}. */
public final class SentinelFormat implements RuleFormat {
    /** Called by {@link java.util.ServiceLoader}. */
    public SentinelFormat() {}

    @Override
    public String getFileExtension() {
        return ".json";
    }

    @Override
    public List<ConfigEntry> read(String text, String fileName, Consumer<ValidationError> errors) {
        List<SentinelEntry> entries = JsonCodec.readEntries(text, fileName, /* emptyAllowed= */ true, errors);
        List<RuleDraft> drafts = EntryTranslator.translateAll(entries, null, errors);
        var configEntries = new ArrayList<>(ApiGroupTranslator.translateAll(entries, errors));
        RuleIdGenerator.assignIds(EntryTranslator.removeDuplicates(drafts), List.of())
                .forEach((ruleId, draft) -> configEntries.addAll(draft.toConfigEntries(ruleId)));
        return configEntries;
    }
}
