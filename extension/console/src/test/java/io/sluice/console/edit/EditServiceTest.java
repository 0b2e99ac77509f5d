package io.sluice.console.edit;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EditServiceTest {
    private static final Map<String, String> CONFIGURED_PROPERTIES = Map.of("rate", "100/s", "concurrency", "10");

    private Path editFile;
    private EditFixture node;

    @BeforeEach
    void startNode(@TempDir Path directory) {
        editFile = directory.resolve("edits.properties");
        node = new EditFixture(editFile, EditFixture.START_TIME);
    }

    @AfterEach
    void stopNode() {
        node.close();
    }

    private void restartNodeAfter(Duration downtime) {
        node.close();
        node = new EditFixture(editFile, EditFixture.START_TIME.plus(downtime));
    }

    @Test
    void temporaryEdit_expiresAfterRestart_reactivatesPermanentEdit() {
        node.patchRule("orders", Map.of("rate", "200/s"), null);
        node.replaceRule("orders", Map.of("refuse", "100%"), ofMinutes(10));

        restartNodeAfter(ofMinutes(9));
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("refuse", "100%"));
        node.advanceTime(ofMinutes(1));
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("rate", "200/s", "concurrency", "10"));
    }

    @Test
    void permanentEdit_afterTemporaryEdit_doesNotExtendIt() {
        node.patchRule("orders", Map.of("refuse", "100%"), ofMinutes(10));
        node.patchRule("orders", Map.of("concurrency", ""), null);

        restartNodeAfter(ofMinutes(11));
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("rate", "100/s"));
    }

    @Test
    void editFile_afterEdits_isRuleFileWithFormatVersion() throws IOException {
        node.replaceRule("greeting", Map.of("refuse", "100%", "response.body", "grüß\n#dich\\ = 你好"), null);
        node.patchRule("greeting", Map.of("refuse", "50%"), ofMinutes(1));

        assertThat(Rules.read(editFile).keysOf("greeting")).isEqualTo(node.getActiveProperties("greeting"));
        assertThat(Files.readAllLines(editFile)).contains("edit.format=1");
    }

    @Test
    void commitEdit_invalidEdit_isNeitherStoredNorActive() {
        assertThatThrownBy(() -> node.patchRule("orders", Map.of("rate", "fast"), null))
                .isInstanceOf(InvalidRulesException.class);
        assertThatThrownBy(() -> node.patchRule("orders", Map.of("a,b", ""), null))
                .isInstanceOf(InvalidRulesException.class);

        assertThat(editFile).doesNotExist();
        assertThat(node.getActiveProperties("orders")).isEqualTo(CONFIGURED_PROPERTIES);
    }

    @Test
    void commitEdit_writeFails_isNotActive() throws IOException {
        Files.createDirectory(editFile.resolveSibling("edits.properties.next"));

        assertThatThrownBy(() -> node.patchRule("orders", Map.of("rate", "1/s"), null))
                .isInstanceOf(EditRepositoryException.class)
                .hasMessageContaining("cannot be written");
        assertThat(node.getActiveProperties("orders")).isEqualTo(CONFIGURED_PROPERTIES);
    }

    @Test
    void manualProperties_withByteOrderMarkAndCrLf_areAppliedAndPreserved() throws IOException {
        Files.writeString(editFile, "\uFEFFsluice.rule.orders.rate = 7/s \r\nsluice.rule.gone.rate=1/s\r\n");
        restartNodeAfter(Duration.ZERO);
        assertThat(node.getActiveProperties("orders")).containsEntry("rate", "7/s");
        assertThat(node.ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("gone");

        node.patchRule("orders", Map.of("concurrency", "3"), null);
        restartNodeAfter(Duration.ZERO);
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("rate", "7/s", "concurrency", "3"));
        assertThat(node.ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("gone");
    }

    @ParameterizedTest
    @ValueSource(strings = {"edit.format=2", "sluice.enabled=false", "x=\\u12", "edit.a.1.by=me\nedit.a.1.until=soon"})
    void editFile_unparsable_isReportedAndNeverOverwritten(String text) throws IOException {
        node.patchRule("orders", Map.of("rate", "7/s"), ofMinutes(5));
        Files.writeString(editFile, text);
        node.advanceTime(ofMinutes(1));

        assertThat(node.editService.getRepositoryError()).contains(editFile.toString());
        assertThat(node.getActiveProperties("orders")).containsEntry("rate", "7/s");
        assertThatThrownBy(() -> node.patchRule("orders", Map.of("rate", "8/s"), null))
                .isInstanceOf(EditRepositoryException.class);
        assertThat(editFile).hasContent(text);
        node.advanceTime(ofMinutes(4));
        assertThat(node.getActiveProperties("orders")).isEqualTo(CONFIGURED_PROPERTIES);
    }

    @Test
    void editFile_symbolicLink_isWrittenThroughLink() throws IOException {
        Path volume = Files.createFile(editFile.resolveSibling("volume.properties"));
        Files.createSymbolicLink(editFile, volume);

        node.patchRule("orders", Map.of("rate", "7/s"), null);
        assertThat(volume).content().contains("sluice.rule.orders.rate=7/s");
    }

    @Test
    void editAndOverride_sameProperty_laterOneWins() {
        node.ruleManager.getSluice().override("orders", Map.of("rate", "5/s", "concurrency", "2"));
        node.patchRule("orders", Map.of("rate", "7/s"), null);
        assertThat(node.getActiveProperties("orders")).isEqualTo(Map.of("rate", "7/s", "concurrency", "2"));

        node.ruleManager.getSluice().override("orders", Map.of("rate", "9/s"));
        node.patchRule("other", Map.of("rate", "1/s"), null);
        node.advanceTime(ofMinutes(1));
        assertThat(node.getActiveProperties("orders")).containsEntry("rate", "9/s");
    }

    @Test
    void commitEdit_invalidValueMaskedByOverride_isRejected() {
        node.ruleManager.getSluice().override("orders", Map.of("rate", "5/s"));

        assertThatThrownBy(() -> node.patchRule("orders", Map.of("rate", "fast"), null))
                .isInstanceOf(InvalidRulesException.class);
    }

    @Test
    void commitEdit_repeated_dropsMaskedEdits() {
        for (int i = 1; i <= 60; i++) {
            node.patchRule("orders", Map.of("rate", i + "/s"), i % 2 == 0 ? ofMinutes(5) : null);
        }
        assertThat(node.editService.getStoredEdits().edits()).hasSize(2);
    }

    @Test
    void quarantinedEdit_resent_isRejected() throws IOException {
        Files.writeString(editFile, "sluice.rule.gone.rate=1/s");
        restartNodeAfter(Duration.ZERO);
        EditRequest patchRequest = new EditRequest(Map.of("gone", Map.of("rate", "1/s")), false, null, "a test");
        EditRequest replaceRequest = new EditRequest(patchRequest.propertiesByRuleId(), true, null, "a test");

        for (EditRequest request : List.of(patchRequest, replaceRequest)) {
            assertThat(node.editService.validateEdit(request)).isNotEmpty();
            assertThatThrownBy(() -> node.editService.commitEdit(request))
                    .isInstanceOf(InvalidRulesException.class)
                    .hasMessageContaining("matches nothing");
        }
    }

    @Test
    void commitEdit_withSupplier_seesOtherNodesLatestEdit() {
        try (EditFixture otherNode = new EditFixture(editFile, EditFixture.START_TIME)) {
            otherNode.patchRule("orders", Map.of("rate", "7/s"), null);
        }
        node.editService.commitEdit(
                () -> new EditRequest(Map.of("copy", node.getActiveProperties("orders")), true, null, "a test"));

        assertThat(node.getActiveProperties("copy")).containsEntry("rate", "7/s");
    }

    @Test
    void auditLog_conditionValue_isRedacted() {
        assertThat(AuditLog.formatProperties(Map.of("rate", "7/s", "deny", "header:X-Api-Key is sk_live_1")))
                .isEqualTo("{deny=(hidden), rate=7/s}");
    }
}
