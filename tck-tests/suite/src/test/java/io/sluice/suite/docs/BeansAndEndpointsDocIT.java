package io.sluice.suite.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import io.sluice.suite.harness.TestResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Deploys the classes of docs/beans-and-endpoints.md with the rules of that page. */
@OnEachPlatform
class BeansAndEndpointsDocIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("doc-examples")
            .withClasses(DocExamplesApp.class)
            .withConfig(String.join("", readCodeBlocks("properties")))
            .deployForAllTests();

    private static List<String> readCodeBlocks(String language) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(readFile("../../docs/beans-and-endpoints.md"))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static String readFile(String file) {
        try {
            return Files.readString(Path.of(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void javaExamples_inDoc_matchDeployedClasses() {
        String source = readFile("src/test/java/io/sluice/suite/docs/DocExamplesApp.java")
                .replace("static class", "class");

        assertThat(readCodeBlocks("java"))
                .isNotEmpty()
                .allSatisfy(block -> assertThat(source).containsIgnoringWhitespaces(block));
    }

    @Test
    void ordersExample_thirdOrderOfTenant_isRejected() {
        assertThat(app.getBodies(2, "shop/orders/acme")).containsOnly("placed for acme");
        assertThat(app.get("shop/orders/acme").body()).matches("try again in (5\\d|60) min");
        assertThat(app.get("shop/orders/zenith").body()).isEqualTo("placed for zenith");
    }

    @Test
    void pricesExample_supplierTimesOut_returnsListPrice() {
        assertThat(app.get("shop/price").body()).isEqualTo("list price");
    }

    @Test
    void exportsExample_secondExportOfPlan_isRejected() {
        assertThat(app.get("shop/exports/CSV").status()).isEqualTo(200);
        assertThat(app.get("shop/exports/PDF").status()).isEqualTo(429);
        assertThat(app.get("shop/exports/PDF", "Api-Key", "k").status()).isEqualTo(200);
    }

    @Test
    void httpExample_rateExceeded_matchesResponse() {
        List<String> documentedLines = readCodeBlocks("http").getFirst().lines().toList();
        app.get("shop/items/1");

        TestResponse rejection = app.get("shop/items/2");

        assertThat(documentedLines.getFirst()).contains(" " + rejection.status() + " ");
        assertThat(rejection.body()).isEqualTo(documentedLines.getLast());
        for (String line : documentedLines.subList(1, documentedLines.size() - 2)) {
            String[] header = line.split(": ", 2);
            assertThat(rejection.getHeader(header[0]))
                    .matches(Pattern.quote(header[1]).replace("60", "\\E\\d+\\Q"));
        }
    }
}
