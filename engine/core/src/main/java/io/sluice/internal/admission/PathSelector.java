package io.sluice.internal.admission;

import io.sluice.Call;
import io.sluice.Rejection;
import io.sluice.internal.plan.AccessFilter;
import io.sluice.internal.plan.CallSnapshot;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.plan.GuardPlan;
import io.sluice.internal.plan.MatchedRules;
import io.sluice.internal.plan.RuleIndex;
import io.sluice.internal.state.LimiterState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Selects the {@link AdmissionPath} of a call under one plan, and caches the paths that calls share. */
public final class PathSelector {
    /** The number of cached nodes beyond those for each conditional rule. There can be too many combinations for all. */
    private static final int MAX_CACHED_COMBINATIONS = 256;

    /** One for the rule alone, and one for its combination with a rule that many calls match. */
    private static final int MAX_CACHED_NODES_PER_RULE = 2;

    private final AdmissionContext context;
    private final RuleIndex conditionalRules;
    private final @Nullable AccessFilter accessFilter;
    private final HotKeyPaths hotKeyPaths = new HotKeyPaths();
    private final Queue<AdmissionPath> sharedPaths = new ConcurrentLinkedQueue<>();

    /** The number of nodes that may still be cached. It is written under this monitor. */
    private volatile int remainingNodeCount;

    /** The node of the calls that match no conditional rule. */
    private final Node root;

    /** The children of the root by rule index, which saves a hash lookup for each call's first match. */
    private final AtomicReferenceArray<@Nullable Node> rootChildren;

    /** The path of every call, if the plan has no conditions and its rules can share a path. */
    private final @Nullable AdmissionPath onlyPath;

    private final boolean readsAttributes;

    /**
     * A set of matched rules, in a trie whose edges are conditional rules.
     *
     * @param sharedPath null if each call needs a path of its own
     */
    private record Node(MatchedRules rules, @Nullable AdmissionPath sharedPath, Map<CompiledRule, Node> children) {}

    public PathSelector(AdmissionContext context) {
        this.context = context;
        GuardPlan plan = context.plan();
        conditionalRules = plan.getConditionalRules();
        remainingNodeCount = MAX_CACHED_COMBINATIONS + MAX_CACHED_NODES_PER_RULE * conditionalRules.getRuleCount();
        accessFilter = plan.getAccessFilter().isEmpty() ? null : plan.getAccessFilter();
        root = createNode(plan.getUnconditionalRules());
        rootChildren = new AtomicReferenceArray<>(conditionalRules.getRuleCount());
        onlyPath = conditionalRules.getRuleCount() == 0 ? root.sharedPath : null;
        readsAttributes = accessFilter != null || onlyPath == null || onlyPath.isTemplate();
    }

    public GuardPlan getPlan() {
        return context.plan();
    }

    /** Returns whether the plan belongs to the active rule set version. */
    public boolean isActive() {
        return context.version().isActive();
    }

    /**
     * Returns whether a call may start with this selector. A replaced rule must not read an attribute, because the read
     * may throw. A plan that reads none needs no check here, because every decision checks the version.
     */
    public boolean isUsable() {
        return !readsAttributes || isActive();
    }

    /** Returns the counted rejection of {@code call} by the {@link AccessFilter}, or null if it passes. */
    public @Nullable Rejection filterCall(Call call) {
        return accessFilter == null ? null : accessFilter.filterCall(call);
    }

    /** Returns the path of {@code call}, which may be a template. */
    public AdmissionPath selectPath(Call call) {
        return onlyPath != null ? onlyPath : matchConditions(call);
    }

    /** Returns the path that has the leases of {@code keyedState} if its key is hot, and otherwise {@code path}. */
    public AdmissionPath preferHotKeyPath(AdmissionPath path, @Nullable LimiterState keyedState) {
        return keyedState == null || !path.isLeasable() ? path : hotKeyPaths.selectPath(path, keyedState);
    }

    /** Closes all leases, so that the guard's counters include their calls. */
    public void closeLeases() {
        forEachLeasePool(StripedLeasePool::closeLeases);
    }

    /** Closes all leases and any that are created later. The guard is about to drop this selector. */
    public void retireLeases() {
        forEachLeasePool(StripedLeasePool::retirePool);
    }

    AdmissionPath selectResolvedPath(Call call) {
        AdmissionPath path = selectPath(call);
        return path.resolveKey(path.findKeyedState(call));
    }

    /** Returns {@code call} with the attributes that this plan reads, in a form that any thread may read. */
    Call captureAttributes(Call call) {
        return CallSnapshot.captureAttributes(call, snapshot -> {
            selectPath(snapshot).findKeyedState(snapshot);
            context.plan().getAccessFilter().readAttributes(snapshot);
        });
    }

    private AdmissionPath matchConditions(Call call) {
        Node node = root;
        boolean atRoot = true;
        RuleIndex.Search search = conditionalRules.startSearch();
        for (int i = 0; (i = search.findNextMatch(call, i)) != RuleIndex.NO_MATCH; i++) {
            Node child = atRoot ? rootChildren.getAcquire(i) : node.children.get(conditionalRules.getRule(i));
            if (child == null) {
                if (remainingNodeCount <= 0) {
                    return createUncachedPath(node, search, i, call);
                }
                child = getOrCreateChild(node, conditionalRules.getRule(i));
                if (atRoot) {
                    rootChildren.setRelease(i, child);
                }
            }
            node = child;
            atRoot = false;
        }
        return node.sharedPath != null ? node.sharedPath : AdmissionPath.createForCall(context, node.rules, call);
    }

    /** Combines the rules of {@code node}, the conditional rule at {@code matchedIndex}, and later ones that match. */
    private AdmissionPath createUncachedPath(Node node, RuleIndex.Search search, int matchedIndex, Call call) {
        List<CompiledRule> matched = new ArrayList<>();
        for (int i = matchedIndex; i != RuleIndex.NO_MATCH; i = search.findNextMatch(call, i + 1)) {
            matched.add(conditionalRules.getRule(i));
        }
        return AdmissionPath.createForCall(context, node.rules.addRules(matched), call);
    }

    private synchronized Node getOrCreateChild(Node parent, CompiledRule rule) {
        Node child = parent.children.get(rule);
        if (child == null) {
            child = createNode(parent.rules.addRules(List.of(rule)));
            remainingNodeCount--;
            parent.children.put(rule, child);
        }
        return child;
    }

    private void forEachLeasePool(Consumer<StripedLeasePool> action) {
        Consumer<AdmissionPath> pathAction = path -> {
            if (path.findLeasePool() instanceof StripedLeasePool pool) {
                action.accept(pool);
            }
        };
        sharedPaths.forEach(pathAction);
        hotKeyPaths.forEachPath(pathAction);
    }

    private Node createNode(MatchedRules rules) {
        AdmissionPath sharedPath = AdmissionPath.createShared(context, rules);
        if (sharedPath != null) {
            sharedPaths.add(sharedPath);
        }
        return new Node(rules, sharedPath, new ConcurrentHashMap<>());
    }
}
