package io.sluice.servlet;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.model.DependencyCycles;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.sluice.servlet");

    @Test
    void dependencies_acrossAndInsidePackages_haveNoForbiddenCycle() {
        DependencyCycles.assertNoPackageCycles(CLASSES);
        DependencyCycles.assertNoLargeClassCycles(CLASSES);
    }

    @Test
    void classes_anyPackage_useOnlyRuntimeAndServletApi() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.sluice.servlet",
                        "io.sluice.runtime",
                        "io.sluice.runtime.context",
                        "java..",
                        "org.jspecify..",
                        "jakarta.servlet..",
                        "")
                .check(CLASSES);
    }
}
