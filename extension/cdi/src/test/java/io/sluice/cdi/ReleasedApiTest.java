package io.sluice.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fails if a Java name that the manual of a release shows is removed or changed. {@code released-api.txt} has one
 * paragraph for each type: its binary name, then its released supertypes and members. Additions do not fail.
 */
class ReleasedApiTest {
    private static final Path RELEASED_API = Path.of("src/test/resources/io/sluice/cdi/released-api.txt");

    static Stream<Arguments> readReleasedTypes() throws IOException {
        return Stream.of(Files.readString(RELEASED_API).split("\n\n", -1))
                .map(paragraph -> paragraph.lines().map(String::strip).toList())
                .map(lines -> Arguments.of(lines.getFirst(), lines.subList(1, lines.size())));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("readReleasedTypes")
    void releasedType_currentBuild_keepsItsSignatures(String typeName, List<String> expectedSignatures)
            throws ClassNotFoundException {
        assertThat(listSignatures(Class.forName(typeName))).containsAll(expectedSignatures);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"sluice-engine", "sluice-redis", "sluice-sentinel", "sluice-cdi", "sluice-console", "sluice-bom"
            })
    void releasedArtifact_currentBuild_isInTheBom(String artifactId) throws IOException {
        assertThat(Files.readString(Path.of("../bom/pom.xml"))).contains("<artifactId>" + artifactId + "</artifactId>");
    }

    private static List<String> listSignatures(Class<?> type) {
        List<String> signatures = new ArrayList<>(List.of(type.toGenericString()));
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .forEach(supertype -> signatures.add("extends " + supertype.getName()));
        Stream.of(type.getConstructors()).map(Constructor::toString).forEach(signatures::add);
        Stream.of(type.getFields()).map(Field::toString).forEach(signatures::add);
        // Callers do not depend on whether an interface method has a default implementation.
        Stream.of(type.getMethods())
                .map(Method::toString)
                .forEach(signature -> signatures.add(signature.replaceFirst("(abstract|default) ", "")));
        return signatures;
    }
}
