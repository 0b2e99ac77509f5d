package io.sluice.console;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.model.DependencyCycles;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.sluice.console");

    @Test
    void packages_all_dependOnlyOnLowerLayers() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("bootstrap")
                .definedBy("io.sluice.console.bootstrap")
                .layer("root")
                .definedBy("io.sluice.console")
                .layer("api")
                .definedBy("io.sluice.console.api")
                .layer("edit")
                .definedBy("io.sluice.console.edit")
                .layer("history")
                .definedBy("io.sluice.console.history")
                .layer("http")
                .definedBy("io.sluice.console.http")
                .whereLayer("bootstrap")
                .mayOnlyAccessLayers("root", "http")
                .whereLayer("root")
                .mayOnlyAccessLayers("api", "edit", "history", "http")
                .whereLayer("api")
                .mayOnlyAccessLayers("edit", "history", "http")
                .whereLayer("edit")
                .mayNotAccessAnyLayer()
                .whereLayer("history")
                .mayNotAccessAnyLayer()
                .whereLayer("http")
                .mayNotAccessAnyLayer()
                .check(CLASSES);
    }

    @Test
    void dependencies_all_haveNoPackageCycleOrLargeClassCycle() {
        DependencyCycles.assertNoPackageCycles(CLASSES);
        DependencyCycles.assertNoLargeClassCycles(CLASSES);
    }

    @Test
    void classes_outsideBootstrap_useNoContainerApi() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.sluice.console.bootstrap")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "jakarta.annotation..",
                        "jakarta.enterprise..",
                        "jakarta.inject..",
                        "jakarta.servlet..",
                        "org.eclipse.microprofile..")
                .check(CLASSES);
    }

    @Test
    void classes_all_useNoContainerAdapterOfSluice() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.sluice.cdi..", "io.sluice.jaxrs..", "io.sluice.servlet..")
                .check(CLASSES);
    }

    @Test
    void classes_exceptSentinelEndpoint_doNotUseSentinel() {
        noClasses()
                .that()
                .doNotHaveSimpleName("SentinelEndpoint")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.sluice.sentinel..")
                .check(CLASSES);
    }
}
