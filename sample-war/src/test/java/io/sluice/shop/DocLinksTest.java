package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that each relative link in the README and the manual points to an existing file and heading. */
class DocLinksTest {
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

    static List<Path> listPages() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("../docs"))) {
            return Stream.concat(Stream.of(Path.of("../README.md")), files)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("listPages")
    void relativeLinks_inPage_resolve(Path page) {
        Stream<String> links =
                RELATIVE_LINK.matcher(DocPage.readFile(page)).results().map(link -> link.group(1));

        assertThat(links.filter(link -> !isResolvable(page, link)))
                .as("broken links in %s", page)
                .isEmpty();
    }

    private static boolean isResolvable(Path page, String link) {
        String[] fileAndAnchor = link.split("#", 2);
        Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
        return Files.exists(target)
                && (fileAndAnchor.length == 1 || listAnchors(target).contains(fileAndAnchor[1]));
    }

    private static List<String> listAnchors(Path page) {
        return HEADING.matcher(DocPage.readFile(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
