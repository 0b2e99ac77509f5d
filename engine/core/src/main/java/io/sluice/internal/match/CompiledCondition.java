package io.sluice.internal.match;

import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A condition with its values indexed by type: literals in a hash set, globs in a list or index, blocks in a set. */
public final class CompiledCondition implements Condition {
    private final Attribute attribute;
    private final List<ConditionValue> values;
    private final boolean ignoreCase;
    private final String canonicalText;

    private final Set<String> literals;
    /** Empty if {@link #globIndex} is non-null. */
    private final List<Glob> unindexedGlobs;

    private final @Nullable GlobIndex globIndex;
    private final @Nullable CidrSet addresses;

    /**
     * Indexes {@code values}.
     *
     * @param canonicalText the result of {@link #toString()}, supplied by the parser, which owns the quoting syntax
     */
    public CompiledCondition(
            Attribute attribute, List<ConditionValue> values, boolean ignoreCase, String canonicalText) {
        this.attribute = attribute;
        this.values = List.copyOf(values);
        this.ignoreCase = ignoreCase;
        this.canonicalText = canonicalText;
        var literalList = new ArrayList<String>();
        var globs = new ArrayList<Glob>();
        var blocks = new ArrayList<CidrBlock>();
        forEachValue(literalList::add, globs::add, blocks::add);
        globIndex = globs.size() > GlobIndex.MAX_UNINDEXED_GLOBS ? new GlobIndex(globs) : null;
        unindexedGlobs = globIndex == null ? List.copyOf(globs) : List.of();
        // Above two elements, Set.copyOf uses linear probing, which is slow for many similar strings.
        literals = literalList.size() <= 2 ? Set.copyOf(literalList) : new HashSet<>(literalList);
        addresses = blocks.isEmpty() ? null : new CidrSet(blocks);
    }

    @Override
    public Attribute getAttribute() {
        return attribute;
    }

    @Override
    public boolean matches(String value) {
        String normalized = normalizeCase(value);
        return (!literals.isEmpty() && literals.contains(normalized))
                || (globIndex == null ? Glob.matchesAny(unindexedGlobs, normalized) : globIndex.matches(normalized))
                || (addresses != null && addresses.containsLiteral(value));
    }

    @Override
    public List<String> getLiterals() {
        return values.stream()
                .filter(value -> !value.wildcard())
                .map(ConditionValue::text)
                .toList();
    }

    @Override
    public List<String> getPatterns() {
        return values.stream()
                .filter(ConditionValue::wildcard)
                .map(ConditionValue::text)
                .toList();
    }

    @Override
    public List<String> findUnmatchedPatterns(List<String> candidates) {
        return getPatterns().stream()
                .filter(pattern -> candidates.stream()
                        .map(this::normalizeCase)
                        .noneMatch(Glob.compile(normalizeCase(pattern))::matches))
                .toList();
    }

    public boolean isIgnoreCase() {
        return ignoreCase;
    }

    public int getValueCount() {
        return values.size();
    }

    /** Passes each value to the action for its type, with its case normalized. */
    void forEachValue(Consumer<String> literalAction, Consumer<Glob> globAction, Consumer<CidrBlock> blockAction) {
        for (ConditionValue value : values) {
            if (value.block() instanceof CidrBlock block) {
                blockAction.accept(block);
            } else if (value.wildcard()) {
                globAction.accept(Glob.compile(normalizeCase(value.text())));
            } else {
                literalAction.accept(normalizeCase(value.text()));
            }
        }
    }

    private String normalizeCase(String text) {
        return normalizeCase(text, ignoreCase);
    }

    static String normalizeCase(String text, boolean ignoreCase) {
        return ignoreCase ? text.toLowerCase(Locale.ROOT) : text;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CompiledCondition that
                && attribute.equals(that.attribute)
                && values.equals(that.values)
                && ignoreCase == that.ignoreCase;
    }

    @Override
    public int hashCode() {
        return Objects.hash(attribute, values, ignoreCase);
    }

    @Override
    public String toString() {
        return canonicalText;
    }
}
