package io.sluice.suite.operations;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Differences in file encoding and formatting yield the same rules on every platform, or an error with the cause. */
@OnEachPlatform
class PropertiesFileFormatIT {
    private static final String FILE_CONTENT = """
            \uFEFFsluice.rule.ID.rate = 10 / S , 1000/D\t \r
            # Größe\r
            \r
              sluice.rule.ID.Algorithm: Fixed-Window  \r
            sluice.rule.ID.resource=job-größe-满, \\\r
                get /orders\r
            sluice.rule.ID.mode=SHADOW\s""";

    private static Stream<String> getExpectedProperties(String id) {
        return Stream.of(
                        "rate=10/s, 1000/d",
                        "algorithm=fixed-window",
                        "resource=job-größe-满, GET /orders",
                        "mode=shadow")
                .map(property -> "sluice.rule." + id + "." + property);
    }

    @Test
    void rulesFile_bomCrlfWhitespaceAndMixedCase_parsesIdenticallyInEveryLocation(Host host, @TempDir Path directory)
            throws IOException {
        Path externalFile =
                Files.writeString(directory.resolve("rules.properties"), FILE_CONTENT.replace("ID", "disk"));
        TestApp app = ReloadAppClient.createApp("saved")
                .withConfig(FILE_CONTENT.replace("ID", "config")
                        + "\r\nsluice.resources=job-*\r\nsluice.files=packaged.properties , "
                        + externalFile.toString().replace('\\', '/') + " \r\n")
                .withFile("packaged.properties", FILE_CONTENT.replace("ID", "packaged"));

        try (DeployedApp deployed = host.deploy(app)) {
            assertThat(new ReloadAppClient(deployed).getLines("rules"))
                    .filteredOn(line -> line.startsWith("sluice.rule."))
                    .containsExactlyInAnyOrderElementsOf(Stream.of("config", "packaged", "disk")
                            .flatMap(PropertiesFileFormatIT::getExpectedProperties)
                            .toList());
        }
    }

    @Test
    @OnEachPlatform(with = Capability.SERVER)
    void deployment_duplicatePropertyOrWrongEncoding_failsWithCause(Host host) {
        TestApp app = ReloadAppClient.createApp("ambiguous")
                .withConfig("""
                        sluice.resources=job-*
                        sluice.files=duplicate.properties, utf16.properties, latin1.properties
                        """)
                .withFile("duplicate.properties", "sluice.rule.job-a.rate=1/s\nsluice.rule.job-a.rate=2/s\n")
                .customizeWar(war -> war.addFile(
                                "WEB-INF/classes/utf16.properties", "sluice.rule.job-b.rate=1/s".getBytes(UTF_16))
                        .addFile(
                                "WEB-INF/classes/latin1.properties",
                                "sluice.rule.job-c.resource=job-größe".getBytes(ISO_8859_1)));

        assertThatThrownBy(() -> host.deploy(app).close())
                .message()
                .satisfies(report -> assertThat(report)
                        .contains(List.of("duplicate.properties:1", "duplicate.properties:2"))
                        .containsPattern("utf16.properties.*save it as UTF-8")
                        .containsPattern("latin1.properties.*save it as UTF-8"));
    }
}
