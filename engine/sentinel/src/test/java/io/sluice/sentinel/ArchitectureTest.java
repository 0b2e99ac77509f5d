package io.sluice.sentinel;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.model.DependencyCycles;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    @Test
    void classes_inTheModule_formNoLargeCycle() {
        DependencyCycles.assertNoLargeClassCycles(new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.sluice.sentinel"));
    }
}
