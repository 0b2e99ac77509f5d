package io.sluice.redis;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.model.DependencyCycles;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MODULE_CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.sluice.redis");

    @Test
    void classes_inModule_formNoLargeCycle() {
        DependencyCycles.assertNoLargeClassCycles(MODULE_CLASSES);
    }

    @Test
    void classes_inModule_useOnlyRuleModelAndSpiOfEngine() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.sluice.redis",
                        "io.sluice.rule",
                        "io.sluice.spi",
                        "io.lettuce.core..",
                        "io.netty..",
                        "java..",
                        "javax.net.ssl",
                        "org.jspecify..",
                        "")
                .check(MODULE_CLASSES);
    }
}
