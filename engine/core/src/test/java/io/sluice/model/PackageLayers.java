package io.sluice.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An architecture assertion on the dependencies between the packages of one module. */
public final class PackageLayers {
    private PackageLayers() {}

    /**
     * Asserts that {@code table} has a line for each package of {@code classes}, and lists all of its dependencies.
     *
     * @param table lines such as {@code http -> . context}; names are relative to {@code rootPackage}, which is {@code .}
     */
    public static void assertLayers(JavaClasses classes, String rootPackage, String table) {
        Map<String, List<String>> allowedByPackage = new HashMap<>();
        for (String line : table.lines().toList()) {
            List<String> names = Stream.of(line.replace("->", " ").strip().split(" +"))
                    .map(name -> name.equals(".") ? rootPackage : rootPackage + "." + name)
                    .toList();
            allowedByPackage.put(names.getFirst(), names);
        }
        assertThat(classes.stream().map(JavaClass::getPackageName).distinct())
                .as("packages")
                .containsExactlyInAnyOrderElementsOf(allowedByPackage.keySet());
        assertThat(classes.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(dependency -> {
                            String target = dependency.getTargetClass().getPackageName();
                            String origin = dependency.getOriginClass().getPackageName();
                            return allowedByPackage.containsKey(target)
                                    && !allowedByPackage.get(origin).contains(target);
                        })
                        .map(Dependency::getDescription))
                .as("dependencies that the table does not list")
                .isEmpty();
    }
}
