package io.sluice.console.edit;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins {@code edit.format=1}. Release 0.1.0 wrote the fixture; never regenerate it. */
class ReleasedEditFormatTest {
    private static final Path FIXTURE = Path.of("src/test/resources/edits-format-1.properties");
    private static final String RESPONSE_BODY = "grüß\n#dich\\ = 你好: \"a, b\"\t!${x} \\u0041 😀";
    private static final String AUTHOR = "Zoë O'Brien=ops: #1 at 2001:db8::1";

    private Path editFile;
    private EditFixture node;

    @BeforeEach
    void openFixture(@TempDir Path directory) throws IOException {
        editFile = Files.copy(FIXTURE, directory.resolve("edits.properties"));
        node = new EditFixture(editFile, EditFixture.START_TIME, Map.of("sluice.rule.legacy.rate", "1/s"));
    }

    @AfterEach
    void closeNode() {
        node.close();
    }

    @Test
    void load_releasedFile_readsEveryEdit() {
        var start = EditFixture.START_TIME;
        var greeting = Map.of("refuse", "100%", "response.body", RESPONSE_BODY, "when[0]", "header:X-Plan is a=b");
        assertThat(node.editService.getRepositoryError()).isNull();
        assertThat(node.editService.getStoredEdits().edits())
                .containsExactly(
                        new StoredEdit("gone", 1, false, Map.of("rate", "1/s"), "hand, in the store", null, null),
                        new StoredEdit("greeting", 1, true, greeting, AUTHOR, start, null),
                        new StoredEdit("legacy", 1, true, Map.of(), "a test", start, null),
                        new StoredEdit(
                                "orders", 1, false, Map.of("rate", "200/s", "concurrency", ""), "a test", start, null),
                        new StoredEdit(
                                "orders", 2, false, Map.of("rate", "50/s"), "a test", start, start.plusSeconds(1200)),
                        new StoredEdit(
                                "orders", 3, true, Map.of("refuse", "100%"), "a test", start, start.plusSeconds(600)));
    }

    @Test
    void load_releasedFile_appliesAndExpiresEdits() {
        assertThat(node.getActiveProperties("greeting")).containsEntry("response.body", RESPONSE_BODY);
        assertThat(node.getActiveProperties("legacy")).isEmpty();
        assertThat(node.ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("gone");
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("refuse", "100%"));
        node.advanceTime(ofMinutes(10));
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("rate", "50/s"));
        node.advanceTime(ofMinutes(10));
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("rate", "200/s"));
    }

    @Test
    void write_releasedFile_reproducesEveryProperty() throws IOException {
        node.patchRule("search", Map.of("rate", "1/s"), null);
        node.editService.deleteEdits("search", "a test");

        assertThat(readPropertyLines(editFile)).isEqualTo(readPropertyLines(FIXTURE));
    }

    private static List<String> readPropertyLines(Path file) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }
}
