package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each of {@link SmallHeapScenarios} in a child JVM, whose heap and log are its own. */
class SmallHeapTest {
    @TempDir
    Path outputDirectory;

    /** Asserts that {@code scenario} passes, and returns the lines that it logged at the level WARNING. */
    private List<String> runScenario(String scenario) throws IOException, InterruptedException {
        Path outputFile = outputDirectory.resolve("output.txt");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+UseSerialGC",
                        "-XX:MarkSweepAlwaysCompactCount=1",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Duser.language=en",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SmallHeapScenarios.class.getName(),
                        scenario)
                .redirectErrorStream(true)
                .redirectOutput(outputFile.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES))
                    .as("child JVM exited within 2 minutes")
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        String output = Files.readString(outputFile);
        assertThat(process.exitValue()).as("exit code; output: %s", output).isZero();
        return output.lines().filter(line -> line.startsWith("WARNING:")).toList();
    }

    @Test
    void defaultBound_twoRulesFlooded_shareAnEighthOfHeapAndSpareSmallTable() throws Exception {
        assertThat(runScenario("default-bound"))
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("first-flood", "max-keys"),
                        warning -> assertThat(warning).contains("second-flood", "max-keys"));
    }

    @Test
    void defaultBound_largestTableHasShrunk_sparesItsBans() throws Exception {
        assertThat(runScenario("shrunk-table")).hasSize(2);
    }

    @Test
    void maxKeys_aboveDefaultBound_replacesItAndLogsOnlyFirstLoss() throws Exception {
        assertThat(runScenario("explicit-bound")).singleElement().asString().contains("explicit-rule", "max-keys");
    }

    @Test
    void expiredKeys_reclaimed_releaseTheirMemoryAndLogNothing() throws Exception {
        assertThat(runScenario("expiry")).isEmpty();
    }
}
