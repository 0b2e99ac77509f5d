package io.sluice.internal.plan;

import io.sluice.Call;
import io.sluice.internal.plan.ConditionTree.Branch;
import io.sluice.internal.plan.ConditionTree.Leaf;
import io.sluice.internal.plan.ConditionTree.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rules of a list whose {@code when} and {@code unless} match a call. It is immutable.
 *
 * <p>A search is equivalent to testing each rule in turn. It returns the same rules in the same order, and at each result
 * it has read the same set of attributes, so a caller that stops early runs no resolver of a later rule. With a
 * {@link ConditionTree}, its cost depends on the rules that match and not on the length of the list.
 */
public final class RuleIndex {
    /** The result of {@link Search#findNextMatch} after the last match. */
    public static final int NO_MATCH = -1;

    private final CompiledRule[] rules;
    private final AttributeReader attributeReader;
    private final @Nullable Step root;
    private final Search linearSearch = new LinearSearch();

    /** The search for the rules of one call. */
    public sealed interface Search {
        /**
         * Returns the index of the next rule that matches {@code call}, or {@link #NO_MATCH}.
         *
         * @param fromIndex 0 at first, and then the previous result plus 1
         */
        int findNextMatch(Call call, int fromIndex);
    }

    /** Indexes {@code rules}, none of which has the role {@code MEASURED}. */
    RuleIndex(List<CompiledRule> rules, AttributeReader attributeReader, RuleSetVersion version) {
        this.rules = rules.toArray(CompiledRule[]::new);
        this.attributeReader = attributeReader;
        root = version.findConditionTree(
                rules.stream().map(CompiledRule::getBoundRule).toList());
    }

    public int getRuleCount() {
        return rules.length;
    }

    public CompiledRule getRule(int index) {
        return rules[index];
    }

    /** Starts a search. It allocates nothing if the rules are too few for a tree. */
    public Search startSearch() {
        return root == null ? linearSearch : new TreeSearch(root);
    }

    /** Returns the rules that match {@code call}, in a new list. */
    List<CompiledRule> findMatches(Call call) {
        List<CompiledRule> matches = new ArrayList<>();
        Search search = startSearch();
        for (int i = 0; (i = search.findNextMatch(call, i)) != NO_MATCH; i++) {
            matches.add(rules[i]);
        }
        return matches;
    }

    private final class LinearSearch implements Search {
        @Override
        public int findNextMatch(Call call, int fromIndex) {
            for (int i = fromIndex; i < rules.length; i++) {
                if (rules[i].matchesCall(call, 0)) {
                    return i;
                }
            }
            return NO_MATCH;
        }
    }

    /** Merges the nodes that the call has reached, so that a branch is read only when its first rule is next. */
    private final class TreeSearch implements Search, Consumer<Step> {
        private static final int INITIAL_CAPACITY = 4;

        /** The next step of each reached node, in descending order. */
        private Step[] pendingSteps = new Step[INITIAL_CAPACITY];

        private int pendingCount;

        TreeSearch(Step firstStep) {
            pendingSteps[pendingCount++] = firstStep;
        }

        @Override
        public int findNextMatch(Call call, int fromIndex) {
            while (pendingCount > 0) {
                Step step = pendingSteps[--pendingCount];
                if (step.next != null) {
                    accept(step.next);
                }
                if (step instanceof Branch branch) {
                    List<String> values = attributeReader.readValues(call, branch.attribute);
                    for (int i = 0; i < values.size(); i++) {
                        branch.children.forEachMatch(values.get(i), this);
                    }
                } else if (step instanceof Leaf leaf
                        && leaf.getRuleIndex() >= fromIndex // Several values can lead to one rule.
                        && rules[leaf.getRuleIndex()].matchesCall(call, leaf.matchedConditionCount)) {
                    return leaf.getRuleIndex();
                }
            }
            return NO_MATCH;
        }

        /** Adds {@code step} unless it is pending, so that a repeated value does not repeat the steps of its node. */
        @Override
        public void accept(Step step) {
            int index = pendingCount;
            while (index > 0 && pendingSteps[index - 1].order < step.order) {
                index--;
            }
            if (index > 0 && pendingSteps[index - 1].order == step.order) {
                return;
            }
            if (pendingCount == pendingSteps.length) {
                pendingSteps = Arrays.copyOf(pendingSteps, 2 * pendingCount);
            }
            if (index < pendingCount) {
                System.arraycopy(pendingSteps, index, pendingSteps, index + 1, pendingCount - index);
            }
            pendingSteps[index] = step;
            pendingCount++;
        }
    }
}
