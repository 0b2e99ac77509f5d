package io.sluice.jaxrs;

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
            .importPackages("io.sluice.jaxrs");

    @Test
    void dependencies_acrossAndInsidePackages_haveNoForbiddenCycle() {
        DependencyCycles.assertNoPackageCycles(CLASSES);
        DependencyCycles.assertNoLargeClassCycles(CLASSES);
    }

    @Test
    void classes_anyPackage_useNoContainerApiButJaxRs() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.sluice..", "java..", "org.jspecify..", "jakarta.ws.rs..", "jakarta.annotation", "")
                .check(CLASSES);
    }

    @Test
    void packages_declaredLayers_dependOnlyOnListedPackages() {
        PackageLayers.assertLayers(CLASSES, "io.sluice.jaxrs", """
                route ->
                .     -> route
                """);
    }
}
