package io.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.model.DependencyCycles;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final int MAX_API_FILES = 25;
    private static final String API_LAYER = "api";

    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.sluice");

    /** The layers that each layer may depend on. A layer is a package, with its subpackages. */
    private static final Map<String, Set<String>> ALLOWED_DEPENDENCIES = Map.ofEntries(
            entry("rule", Set.of()),
            entry("stats", Set.of()),
            entry("spi", Set.of("rule")),
            entry(API_LAYER, Set.of("rule", "stats", "spi")),
            entry("match", Set.of("rule")),
            entry("parse", Set.of("rule", "spi", "match")),
            entry("config", Set.of("rule", "parse")),
            entry("limit", Set.of("rule", "stats")),
            entry("concurrent", withApi()),
            entry("metrics", withApi("concurrent")),
            entry("table", withApi("concurrent", "limit", "metrics")),
            entry("state", withApi("concurrent", "match", "limit", "metrics", "table")),
            entry("plan", withApi("concurrent", "match", "limit", "metrics", "state", "table")),
            entry("admission", withApi("concurrent", "limit", "metrics", "state", "plan", "table")),
            entry("queue", withApi("concurrent", "metrics", "state", "plan", "admission", "table")),
            entry("cluster", withApi("spi", "concurrent", "limit", "table", "state", "plan", "admission", "queue")),
            entry(
                    "engine",
                    withApi(
                            "spi",
                            "concurrent",
                            "limit",
                            "metrics",
                            "table",
                            "state",
                            "plan",
                            "admission",
                            "queue",
                            "cluster")));

    /** Matches the description of a dependency whose origin is one of the API's factory methods. */
    private static final Pattern FACTORY_METHOD =
            Pattern.compile("Method <io\\.sluice\\.(Sluice\\$Builder\\.build|Call\\.and|Rules\\.(parse|read))\\(");

    @Test
    void dependencies_betweenLayers_pointDownward() {
        List<String> violations = ENGINE.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(dependency -> !isAllowed(dependency) && !isFromFactoryMethod(dependency))
                .map(Dependency::getDescription)
                .toList();

        assertThat(violations).isEmpty();
    }

    @Test
    void packages_apartFromFactoryMethods_haveNoCycle() {
        DependencyCycles.assertNoPackageCycles(ENGINE, ArchitectureTest::isFromFactoryMethod);
    }

    @Test
    void classes_insideOnePackage_haveNoLargeCycle() {
        DependencyCycles.assertNoLargeClassCycles(ENGINE);
    }

    @Test
    void apiPackage_topLevelTypes_stayWithinTheFileLimit() {
        assertThat(ENGINE.getPackage("io.sluice").getClasses())
                .filteredOn(JavaClass::isTopLevelClass)
                .hasSizeLessThanOrEqualTo(MAX_API_FILES);
    }

    @Test
    void engine_externalDependencies_areOnlyTheJdk() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.sluice..", "java..", "javax.management..", "org.jspecify..", "")
                .check(ENGINE);
    }

    @Test
    void staticFields_sharedByAllEngines_areFinal() {
        fields().that().areStatic().should().beFinal().check(ENGINE);
    }

    private static Set<String> withApi(String... layers) {
        return Set.copyOf(Stream.concat(Stream.of(API_LAYER, "rule", "stats"), Stream.of(layers))
                .toList());
    }

    private static boolean isFromFactoryMethod(Dependency dependency) {
        return FACTORY_METHOD.matcher(dependency.getDescription()).lookingAt();
    }

    /** A package that {@link #ALLOWED_DEPENDENCIES} does not list may depend on no other layer. */
    private static boolean isAllowed(Dependency dependency) {
        JavaClass target = dependency.getTargetClass().getBaseComponentType();
        if (!ENGINE.contain(target.getName())) {
            return true;
        }
        String originLayer = getLayer(dependency.getOriginClass());
        String targetLayer = getLayer(target);
        return originLayer.equals(targetLayer)
                || ALLOWED_DEPENDENCIES.getOrDefault(originLayer, Set.of()).contains(targetLayer);
    }

    private static String getLayer(JavaClass type) {
        String packageName = type.getPackageName();
        return packageName.equals("io.sluice")
                ? API_LAYER
                : packageName.replaceFirst("io\\.sluice\\.(?:internal\\.)?(\\w+).*", "$1");
    }
}
