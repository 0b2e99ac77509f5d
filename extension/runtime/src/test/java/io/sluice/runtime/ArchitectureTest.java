package io.sluice.runtime;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.model.DependencyCycles;
import io.sluice.model.PackageLayers;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.sluice.runtime");

    @Test
    void dependencies_acrossAndInsidePackages_haveNoForbiddenCycle() {
        DependencyCycles.assertNoPackageCycles(CLASSES);
        DependencyCycles.assertNoLargeClassCycles(CLASSES);
    }

    @Test
    void classes_anyPackage_useNoContainerApi() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.sluice..", "java..", "org.jspecify..", "io.opentelemetry.api..", "")
                .check(CLASSES);
    }

    @Test
    void packages_declaredLayers_dependOnlyOnListedPackages() {
        PackageLayers.assertLayers(CLASSES, "io.sluice.runtime", """
                spi        ->
                config     ->
                metrics    -> config
                concurrent -> spi
                method     -> spi
                outcome    -> spi
                context    -> concurrent
                attribute  -> config context spi
                validation -> attribute config
                .          -> attribute concurrent config context spi
                http       -> . context outcome
                invocation -> . attribute concurrent context method outcome spi
                """);
    }
}
