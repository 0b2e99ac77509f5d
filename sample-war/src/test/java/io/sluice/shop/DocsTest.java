package io.sluice.shop;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocsTest {
    private static final DocPage RECIPES = new DocPage("docs/recipes.md");

    @Test
    void recipeProperties_comparedWithShopConfig_areEqual() {
        String config = DocPage.readFile(Path.of("src/main/resources/META-INF/microprofile-config.properties"));

        assertThat(listPropertyLines(String.join("", RECIPES.findCodeBlocks("properties"))))
                .isEqualTo(listPropertyLines(config));
    }

    @Test
    void recipeCode_comparedWithShopSources_isContained() throws IOException {
        String sources;
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            sources = collapseWhitespace(
                    files.filter(Files::isRegularFile).map(DocPage::readFile).collect(joining()));
        }

        assertThat(RECIPES.findCodeBlocks("java").stream().flatMap(block -> Stream.of(block.split("\n\n", -1))))
                .isNotEmpty()
                .allMatch(paragraph -> sources.contains(collapseWhitespace(paragraph)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"README.md", "docs/getting-started.md"})
    void documentedDependency_comparedWithPom_hasSameVersion(String page) {
        String version =
                DocPage.readFile(Path.of("../pom.xml")).replaceFirst("(?s).*?(<version>.*?</version>).*", "$1");

        assertThat(collapseWhitespace(new DocPage(page).findCodeBlocks("xml").getFirst()))
                .contains("<groupId>io.sluice</groupId> <artifactId>sluice-cdi</artifactId> " + version);
    }

    private static List<String> listPropertyLines(String properties) {
        return properties
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
    }

    private static String collapseWhitespace(String text) {
        return Pattern.compile("\\s+").matcher(text).replaceAll(" ").strip();
    }
}
