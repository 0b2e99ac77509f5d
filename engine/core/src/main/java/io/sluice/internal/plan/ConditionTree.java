package io.sluice.internal.plan;

import io.sluice.internal.match.CompiledCondition;
import io.sluice.internal.match.ConditionIndex;
import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a decision tree from the {@code when} conditions of a list of rules.
 *
 * <p>A node at depth <i>d</i> holds rules whose first <i>d</i> conditions match the call. It is a linked list of steps,
 * sorted by rule index. Rules whose next condition tests the same attribute share one {@link Branch}, which maps a value
 * to nodes at depth <i>d</i> + 1; each other rule is a {@link Leaf}. Every condition therefore narrows the candidates,
 * wherever the most selective one is, and none is evaluated before the conditions that precede it in its rule.
 */
final class ConditionTree {
    /** For fewer rules, testing each one is as fast as a lookup. */
    private static final int MIN_BRANCH_RULES = 5;

    /** Bounds the recursion. Later conditions are tested rule by rule. */
    private static final int MAX_DEPTH = 8;

    /** A few very long lists are not copied into a branch, because each condition already indexes its own values. */
    private static final int MAX_VALUES_PER_SAVED_TEST = 64;

    /** A rule is in one node for each value of its list, so overlapping lists could multiply at each depth. */
    private static final int MAX_ENTRIES_PER_VALUE = 16;

    private final List<List<Condition>> conditionsByRule;
    private final Map<NodeKey, Step> nodes = new HashMap<>();
    private long remainingEntryCount;
    private int stepCount;

    /** One element of a node. */
    abstract static sealed class Step {
        /** Unique, and greater in every step that this one leads to. The high 32 bits are the lowest rule index. */
        final long order;

        final @Nullable Step next;

        private Step(long order, @Nullable Step next) {
            this.order = order;
            this.next = next;
        }

        final int getRuleIndex() {
            return (int) (order >>> Integer.SIZE);
        }
    }

    /** Tests one rule, from its first condition that no branch has matched. */
    static final class Leaf extends Step {
        final int matchedConditionCount;

        private Leaf(long order, @Nullable Step next, int matchedConditionCount) {
            super(order, next);
            this.matchedConditionCount = matchedConditionCount;
        }
    }

    /** Reads one attribute, and continues at the nodes of its values. */
    static final class Branch extends Step {
        final Attribute attribute;
        final ConditionIndex<Step> children;

        private Branch(long order, @Nullable Step next, Attribute attribute, ConditionIndex<Step> children) {
            super(order, next);
            this.attribute = attribute;
            this.children = children;
        }
    }

    private record NodeKey(List<Integer> ruleIndexes, int depth) {}

    private record BranchKey(Attribute attribute, boolean ignoreCase) {}

    private ConditionTree(List<List<Condition>> conditionsByRule) {
        this.conditionsByRule = conditionsByRule;
        remainingEntryCount = MAX_ENTRIES_PER_VALUE
                * conditionsByRule.stream()
                        .flatMap(List::stream)
                        .mapToLong(condition -> ((CompiledCondition) condition).getValueCount())
                        .sum();
    }

    /** Returns the first step of the root node, or null if it has no branch, so that a linear search is as fast. */
    static @Nullable Step buildTree(List<List<Condition>> conditionsByRule) {
        if (conditionsByRule.size() < MIN_BRANCH_RULES) {
            return null;
        }
        Step root = new ConditionTree(conditionsByRule)
                .getOrCreateNode(
                        IntStream.range(0, conditionsByRule.size()).boxed().toList(), 0);
        for (Step step = root; step != null; step = step.next) {
            if (step instanceof Branch) {
                return root;
            }
        }
        return null;
    }

    /** Values that select the same rules share a node. {@code ruleIndexes} is sorted and not empty. */
    private Step getOrCreateNode(List<Integer> ruleIndexes, int depth) {
        NodeKey key = new NodeKey(ruleIndexes, depth);
        Step node = nodes.get(key);
        if (node == null) {
            List<List<Integer>> groups = groupRules(ruleIndexes, depth);
            node = createStep(groups.removeLast(), depth, null);
            while (!groups.isEmpty()) {
                node = createStep(groups.removeLast(), depth, node);
            }
            nodes.put(key, node);
        }
        return node;
    }

    /** Returns the rules of each step, in step order: several for a branch, and one for a leaf. */
    private List<List<Integer>> groupRules(List<Integer> ruleIndexes, int depth) {
        List<List<Integer>> groups = new ArrayList<>();
        Map<BranchKey, List<Integer>> candidates = new LinkedHashMap<>();
        for (Integer ruleIndex : ruleIndexes) {
            if (depth < Math.min(MAX_DEPTH, conditionsByRule.get(ruleIndex).size())
                    && getCondition(ruleIndex, depth).getValueCount()
                            <= (long) MAX_VALUES_PER_SAVED_TEST * ruleIndexes.size()) {
                candidates
                        .computeIfAbsent(getBranchKey(ruleIndex, depth), _ -> new ArrayList<>())
                        .add(ruleIndex);
            } else {
                groups.add(List.of(ruleIndex));
            }
        }
        for (List<Integer> group : candidates.values()) {
            if (group.size() >= MIN_BRANCH_RULES && tryReserveEntries(group, depth)) {
                groups.add(group);
            } else {
                group.forEach(ruleIndex -> groups.add(List.of(ruleIndex)));
            }
        }
        groups.sort(Comparator.comparing(List::getFirst));
        return groups;
    }

    private boolean tryReserveEntries(List<Integer> ruleIndexes, int depth) {
        long entryCount = ruleIndexes.stream()
                .mapToLong(ruleIndex -> getCondition(ruleIndex, depth).getValueCount())
                .sum();
        if (entryCount > remainingEntryCount) {
            return false;
        }
        remainingEntryCount -= entryCount;
        return true;
    }

    private Step createStep(List<Integer> ruleIndexes, int depth, @Nullable Step next) {
        int firstRuleIndex = ruleIndexes.getFirst();
        if (ruleIndexes.size() == 1) {
            return new Leaf(assignOrder(firstRuleIndex), next, depth);
        }
        BranchKey key = getBranchKey(firstRuleIndex, depth);
        ConditionIndex<Step> children = new ConditionIndex<>(
                ruleIndexes,
                ruleIndex -> getCondition(ruleIndex, depth),
                key.ignoreCase(),
                selected -> getOrCreateNode(selected, depth + 1));
        return new Branch(assignOrder(firstRuleIndex), next, key.attribute(), children);
    }

    /** A branch is created after its children, so the low bits count down. */
    private long assignOrder(int ruleIndex) {
        return (long) ruleIndex << Integer.SIZE | (Integer.MAX_VALUE - stepCount++);
    }

    private BranchKey getBranchKey(int ruleIndex, int depth) {
        CompiledCondition condition = getCondition(ruleIndex, depth);
        return new BranchKey(condition.getAttribute(), condition.isIgnoreCase());
    }

    private CompiledCondition getCondition(int ruleIndex, int depth) {
        return (CompiledCondition) conditionsByRule.get(ruleIndex).get(depth);
    }
}
