package io.sluice.runtime.validation;

import io.sluice.Rules;
import io.sluice.rule.ResourcePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** An immutable index of an {@link ApplicationModel}'s resources, for matching resource patterns. */
final class ResourceIndex {
    private final ApplicationModel model;
    private final SortedMap<String, List<MethodModel>> methodsByResourceName = new TreeMap<>();
    private final Map<String, Set<String>> namesByIndexKey = new HashMap<>();
    private final List<String> resourceNames;

    /**
     * The resources that one pattern matches.
     *
     * @param belowUnresolvedLocator whether it may match an endpoint behind a locator whose result class is unknown
     * @param dynamic whether it may match a resource of {@code sluice.resources}, which is created at run time
     */
    record Match(List<MethodModel> methods, List<String> endpoints, boolean belowUnresolvedLocator, boolean dynamic) {
        boolean isEmpty() {
            return methods.isEmpty() && !hasEndpoint() && !dynamic;
        }

        boolean hasEndpoint() {
            return !endpoints.isEmpty() || belowUnresolvedLocator;
        }

        List<String> getResourceNames() {
            return Stream.concat(methods.stream().map(MethodModel::resourceName), endpoints.stream())
                    .distinct()
                    .toList();
        }
    }

    ResourceIndex(ApplicationModel model) {
        this.model = model;
        for (MethodModel method : model.guardedMethods()) {
            methodsByResourceName
                    .computeIfAbsent(method.resourceName(), _ -> new ArrayList<>())
                    .add(method);
        }
        resourceNames = Stream.concat(methodsByResourceName.keySet().stream(), model.endpoints().stream())
                .toList();
        for (String name : resourceNames) {
            namesByIndexKey
                    .computeIfAbsent(ResourcePattern.computeIndexKey(name), _ -> new TreeSet<>())
                    .add(name);
        }
    }

    ApplicationModel getModel() {
        return model;
    }

    /** Returns the names of the guarded methods, followed by those of the endpoints. */
    List<String> getResourceNames() {
        return resourceNames;
    }

    /** Matches {@code pattern} against the application, and against the {@code sluice.resources} of {@code rules}. */
    Match findMatch(ResourcePattern pattern, Rules rules) {
        Collection<String> candidates = pattern.getIndexKey() instanceof String indexKey
                ? namesByIndexKey.getOrDefault(indexKey, Set.of())
                : resourceNames;
        List<String> matchedNames =
                candidates.stream().filter(pattern::matches).distinct().toList();
        return new Match(
                matchedNames.stream()
                        .flatMap(name -> methodsByResourceName.getOrDefault(name, List.of()).stream())
                        .toList(),
                matchedNames.stream().filter(model.endpoints()::contains).toList(),
                model.unresolvedLocatorPaths().stream().anyMatch(path -> mayMatchBelow(pattern, path)),
                rules.getGlobalConfig().resources().stream().anyMatch(declared -> mayOverlap(pattern, declared)));
    }

    /** Removes the names of the variables from a path template, since matching ignores them. */
    static String eraseVariableNames(String template) {
        return template.replaceAll("\\{[^}]*}", "{}");
    }

    private static boolean mayMatchBelow(ResourcePattern pattern, String locatorPath) {
        String text = pattern.toString();
        int pathStart = text.indexOf('/');
        boolean startsWithLocatorPath = pathStart >= 0
                && (eraseVariableNames(text.substring(pathStart)) + "/")
                        .startsWith(eraseVariableNames(locatorPath) + "/");
        return startsWithLocatorPath || pattern.matches("GET " + locatorPath + "/{any}");
    }

    /**
     * Searches for a name that both patterns match. The candidates are each pattern's own text, and each text
     * substituted for the other's wildcards, which finds the overlap of {@code a*} and {@code *z}.
     */
    private static boolean mayOverlap(ResourcePattern first, ResourcePattern second) {
        String firstText = first.getExactName() instanceof String name ? name : first.toString();
        String secondText = second.getExactName() instanceof String name ? name : second.toString();
        return Stream.of(firstText, secondText, firstText.replace("*", secondText), secondText.replace("*", firstText))
                .anyMatch(name -> first.matches(name) && second.matches(name));
    }
}
