package io.sluice.runtime.config;

import static io.sluice.runtime.config.ApplicationFixture.awaitAssertion;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.sluice.Rules;
import io.sluice.internal.parse.RuleFiles;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuleFileTest {
    private static final String VALID_CONTENT = "# Limits\nsluice.rule.a.concurrency=116\nsluice.rule.a.rate=5/h\n";

    @RegisterExtension
    final ApplicationFixture application = new ApplicationFixture();

    @TempDir
    Path directory;

    private Path getRuleFile() {
        return directory.resolve("rules.properties");
    }

    private void writeRuleFile(String content) throws IOException {
        Files.move(Files.writeString(directory.resolve("rules.tmp"), content), getRuleFile(), ATOMIC_MOVE);
    }

    private RuleManager startWithRuleFile(String content) throws IOException {
        writeRuleFile(content);
        return application.start(new MutableConfigSource("packaged", 100, "sluice.files=" + getRuleFile()));
    }

    @Test
    void start_fileAndSources_fileOverridesOnlyPackagedProperties() throws IOException {
        writeRuleFile(VALID_CONTENT);

        RuleManager ruleManager = application.start(
                new MutableConfigSource("packaged", 100, "sluice.files=" + getRuleFile(), "sluice.rule.a.rate=1/h"),
                new MutableConfigSource("central", 150, "sluice.rule.a.concurrency=7"));

        assertThat(application.getProperties("a")).containsOnly(entry("rate", "5/h"), entry("concurrency", "7"));
        assertThat(ruleManager.getConfiguredRules().getOrigin("sluice.rule.a.rate"))
                .isEqualTo(getRuleFile() + ":3");
    }

    @Test
    void start_fileWithProfileAndExpression_resolvesBoth() throws IOException {
        writeRuleFile("sluice.rule.a.rate=1/s\n%prod.sluice.rule.a.rate=${limit}/s\n");

        application.start(
                getClass().getClassLoader(),
                List.of("prod"),
                new MutableConfigSource("packaged", 100, "sluice.files=" + getRuleFile(), "limit=7"));

        assertThat(application.getProperties("a")).containsEntry("rate", "7/s");
    }

    @Test
    void start_fileWithExpressionsAndEscapes_equalsRulesRead() throws IOException {
        writeRuleFile("""
                mp.config.profile=prod
                count=7
                sluice.rule.a.rate=1/s
                %prod.sluice.rule.a.rate=${count} per second
                %dev.sluice.rule.a.rate=banana
                sluice.rule.a.concurrency=${undefined.limit:5}
                sluice.rule.a.deny=header:A is a\\\\,b|\\\\${c}
                """);

        application.start(
                getClass().getClassLoader(),
                List.of("prod"),
                new MutableConfigSource("packaged", 100, "sluice.files=" + getRuleFile()));

        assertThat(application.getProperties("a"))
                .isEqualTo(Rules.read(getRuleFile()).keysOf("a"))
                .containsOnly(
                        entry("rate", "7/s"), entry("concurrency", "5"), entry("deny", "header:A is 'a,b'|\\${c}"));
    }

    @Test
    void start_fileSetsAnotherProfile_reportsError() {
        assertThatThrownBy(() -> startWithRuleFile(VALID_CONTENT + "mp.config.profile=prod"))
                .hasMessageContainingAll("mp.config.profile", "has no effect in a rule file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rules.properties", "/rules.properties", "classpath:rules.properties"})
    void start_nameNotOnDisk_readsClassPathResource(String name) throws IOException {
        writeRuleFile(VALID_CONTENT);

        try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()}, null)) {
            application.start(loader, List.of(), new MutableConfigSource("packaged", 100, "sluice.files=" + name));

            assertThat(application.getProperties("a")).containsEntry("rate", "5/h");
        }
    }

    @Test
    void reload_sameSizeAndModifiedTime_detectsChange() throws IOException {
        startWithRuleFile(VALID_CONTENT);
        var modifiedTime = Files.getLastModifiedTime(getRuleFile());

        Files.setLastModifiedTime(Files.writeString(getRuleFile(), VALID_CONTENT.replace("5/h", "6/h")), modifiedTime);

        awaitAssertion(() -> assertThat(application.getProperties("a")).containsEntry("rate", "6/h"));
    }

    @Test
    void reload_fileListChanged_addsAndRemovesRules() throws IOException {
        writeRuleFile(VALID_CONTENT);
        var source = new MutableConfigSource("central", 150);
        application.start(source);

        source.setProperties("sluice.files=" + getRuleFile());
        awaitAssertion(() -> assertThat(application.getProperties("a")).isNotEmpty());

        source.setProperties();
        awaitAssertion(() -> assertThat(application.getProperties("a")).isEmpty());
    }

    @Test
    void reload_fileTruncatedWithinLine_keepsLastValidRules() throws IOException {
        RuleManager ruleManager = startWithRuleFile(VALID_CONTENT);

        for (int length = 0; length < VALID_CONTENT.length(); length++) {
            if (length == 0 || (VALID_CONTENT.charAt(length) != '\n' && VALID_CONTENT.charAt(length - 1) != '\n')) {
                writeRuleFile(VALID_CONTENT.substring(0, length));
                application.awaitRefresh();

                assertThat(application.getProperties("a"))
                        .containsOnly(entry("rate", "5/h"), entry("concurrency", "116"));
                assertThat(ruleManager.getStatus().errors()).isNotEmpty();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uFEFF\r\n", "sluice.rule.b.rate=", "sluice.rule.a.rate=7", "\0\0\0\0"})
    void reload_invalidFile_isRejectedUntilCorrected(String invalidContent) throws IOException {
        RuleManager ruleManager = startWithRuleFile(VALID_CONTENT);

        writeRuleFile(invalidContent);
        awaitAssertion(
                () -> assertThat(ruleManager.getStatus().errors().toString()).contains("rules.properties"));
        assertThat(application.getProperties("a")).containsEntry("rate", "5/h");

        writeRuleFile("sluice.rule.a.rate=7/h");
        awaitAssertion(() -> assertThat(application.getProperties("a")).containsOnly(entry("rate", "7/h")));
    }

    @Test
    void reload_fileDeleted_keepsLastValidRulesUntilRestored() throws IOException {
        RuleManager ruleManager = startWithRuleFile(VALID_CONTENT);

        Files.delete(getRuleFile());
        awaitAssertion(
                () -> assertThat(ruleManager.getStatus().errors().toString()).contains("no such file"));
        assertThat(application.getProperties("a")).containsEntry("rate", "5/h");

        writeRuleFile(VALID_CONTENT);
        awaitAssertion(() -> assertThat(ruleManager.getStatus().errors()).isEmpty());
    }

    @Test
    void reload_emptyAtStartThenCommentOnly_hasNoRules() throws IOException {
        startWithRuleFile("");

        writeRuleFile(VALID_CONTENT);
        awaitAssertion(() -> assertThat(application.getProperties("a")).isNotEmpty());

        writeRuleFile("# No limits today\n");
        awaitAssertion(() -> assertThat(application.getProperties("a")).isEmpty());
    }

    @Test
    void start_duplicateOrUnreadableFiles_reportsAllErrors() throws IOException {
        writeRuleFile(VALID_CONTENT);
        Path duplicateFile =
                Files.writeString(directory.resolve("b.properties"), "sluice.rule.a.RATE=1/s\nsluice.files=c\n");
        Path oversizedFile =
                Files.writeString(directory.resolve("huge.properties"), "#".repeat(RuleFiles.MAX_BYTES + 1));
        var source = new MutableConfigSource(
                "packaged",
                100,
                "sluice.files=%s,%s,%s,%s".formatted(getRuleFile(), duplicateFile, oversizedFile, directory));

        assertThatThrownBy(() -> application.start(source))
                .hasMessageContaining("is also set in " + getRuleFile() + ":3")
                .hasMessageContaining("has no effect in a rule file")
                .hasMessageContaining("is larger than")
                .hasMessageContaining("not a regular file");
    }
}
