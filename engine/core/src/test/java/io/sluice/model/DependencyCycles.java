package io.sluice.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** Architecture assertions on dependency cycles. A cycle is a strongly connected component of the dependency graph. */
public final class DependencyCycles {
    /** The maximum number of top-level classes in one cycle inside a package. */
    public static final int MAX_CLASS_CYCLE_SIZE = 5;

    private DependencyCycles() {}

    /** Asserts that no two packages of {@code classes} depend on each other, directly or transitively. */
    public static void assertNoPackageCycles(JavaClasses classes) {
        assertNoPackageCycles(classes, _ -> false);
    }

    /** As {@link #assertNoPackageCycles(JavaClasses)}, without the dependencies that {@code ignored} accepts. */
    public static void assertNoPackageCycles(JavaClasses classes, Predicate<Dependency> ignored) {
        assertThat(findCycles(classes, ignored.negate(), JavaClass::getPackageName, 1))
                .as("dependency cycles across packages, as each package's dependencies inside the cycle")
                .isEmpty();
    }

    /**
     * Asserts that no cycle inside a package has more than {@link #MAX_CLASS_CYCLE_SIZE} classes. A nested class counts
     * as part of its top-level class.
     */
    public static void assertNoLargeClassCycles(JavaClasses classes) {
        Predicate<Dependency> insidePackage = dependency -> dependency
                .getOriginClass()
                .getPackageName()
                .equals(getTargetClass(dependency).getPackageName());
        assertThat(findCycles(classes, insidePackage, DependencyCycles::getTopLevelName, MAX_CLASS_CYCLE_SIZE))
                .as(
                        "cycles of more than %d classes, as each class's dependencies inside the cycle",
                        MAX_CLASS_CYCLE_SIZE)
                .isEmpty();
    }

    /** Returns the subgraph of each strongly connected component that has more than {@code maxSize} nodes. */
    private static List<Map<String, Set<String>>> findCycles(
            JavaClasses classes, Predicate<Dependency> included, Function<JavaClass, String> toNode, int maxSize) {
        Map<String, Set<String>> graph = new TreeMap<>();
        for (JavaClass origin : classes) {
            Set<String> targets = graph.computeIfAbsent(toNode.apply(origin), _ -> new TreeSet<>());
            origin.getDirectDependenciesFromSelf().stream()
                    .filter(included)
                    .map(DependencyCycles::getTargetClass)
                    .filter(target -> classes.contain(target.getName()))
                    .map(toNode)
                    .forEach(targets::add);
        }
        Map<String, Set<String>> reachable = new TreeMap<>();
        graph.keySet().forEach(node -> reachable.put(node, findReachableNodes(graph, node)));
        return graph.keySet().stream()
                .map(node -> reachable.get(node).stream()
                        .filter(other -> reachable.get(other).contains(node))
                        .toList())
                .filter(component -> component.size() > maxSize)
                .distinct()
                .map(component -> extractSubgraph(graph, component))
                .toList();
    }

    private static Set<String> findReachableNodes(Map<String, Set<String>> graph, String start) {
        Set<String> visited = new TreeSet<>(Set.of(start));
        Deque<String> frontier = new ArrayDeque<>(visited);
        while (!frontier.isEmpty()) {
            for (String target : graph.get(frontier.remove())) {
                if (visited.add(target)) {
                    frontier.add(target);
                }
            }
        }
        return visited;
    }

    private static Map<String, Set<String>> extractSubgraph(Map<String, Set<String>> graph, List<String> nodes) {
        Map<String, Set<String>> subgraph = new TreeMap<>();
        for (String node : nodes) {
            Set<String> targets = new TreeSet<>(graph.get(node));
            targets.retainAll(nodes);
            targets.remove(node);
            subgraph.put(node, targets);
        }
        return subgraph;
    }

    private static JavaClass getTargetClass(Dependency dependency) {
        return dependency.getTargetClass().getBaseComponentType();
    }

    private static String getTopLevelName(JavaClass type) {
        return type.getEnclosingClass().map(DependencyCycles::getTopLevelName).orElseGet(type::getName);
    }
}
