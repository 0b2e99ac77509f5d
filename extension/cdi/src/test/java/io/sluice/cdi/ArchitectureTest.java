package io.sluice.cdi;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.HasAnnotations;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sluice.cdi.compat.Workaround;
import io.sluice.model.DependencyCycles;
import io.sluice.model.PackageLayers;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.sluice.cdi");

    @Test
    void dependencies_acrossAndInsidePackages_haveNoForbiddenCycle() {
        DependencyCycles.assertNoPackageCycles(CLASSES);
        DependencyCycles.assertNoLargeClassCycles(CLASSES);
    }

    @Test
    void packages_declaredLayers_dependOnlyOnListedPackages() {
        PackageLayers.assertLayers(CLASSES, "io.sluice.cdi", """
                .             ->
                compat        ->
                config        -> compat
                observability -> compat config
                platform      -> . compat
                discovery     -> . compat platform
                interceptor   -> . compat discovery platform
                bootstrap     -> . compat config discovery interceptor observability platform
                """);
    }

    @Test
    void workaroundAnnotation_outsideCompatPackage_isNotUsed() {
        noClasses()
                .that()
                .resideOutsideOfPackage(Workaround.class.getPackageName())
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Workaround.class)
                .check(CLASSES);
    }

    @Test
    void workarounds_all_nameServerVersionsAndAnExistingTest() {
        List<Workaround> workarounds = CLASSES.stream()
                .<HasAnnotations<?>>flatMap(type -> Stream.concat(Stream.of(type), type.getMethods().stream()))
                .flatMap(element -> element.tryGetAnnotationOfType(Workaround.class).stream())
                .toList();

        assertThat(workarounds).isNotEmpty().allSatisfy(workaround -> {
            assertThat(workaround.servers()).isNotEmpty().allMatch(server -> server.matches("[A-Za-z ]+ [\\d.]+"));
            assertThat(Path.of(
                            "../../tck-tests/suite/src/test/java/io/sluice/suite",
                            workaround.test().replace('.', '/') + ".java"))
                    .exists();
        });
    }
}
