package io.sluice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineManualTest {
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```\\s*```text\n(.*?)```", Pattern.DOTALL);

    @Test
    void examples_runOnModulePath_printDocumentedOutput(@TempDir Path directory) throws IOException {
        String page = Files.readString(Path.of("../../docs/engine.md"));
        List<MatchResult> examples = EXAMPLE.matcher(page).results().toList();
        assertThat(examples).isNotEmpty().hasSize(page.split("```java", -1).length - 1);
        String javaExecutable =
                Path.of(System.getProperty("java.home"), "bin", "java").toString();
        for (MatchResult example : examples) {
            Path sourceFile = Files.writeString(directory.resolve("Example.java"), example.group(1));
            Process process = new ProcessBuilder(
                            javaExecutable, "-p", "target/classes", "--add-modules", "io.sluice", sourceFile.toString())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .isEqualToNormalizingNewlines(example.group(2));
        }
    }
}
