package io.sluice.console.edit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class FileEditRepositoryTest {
    // Large enough that a kill would usually interrupt a non-atomic write.
    private static final String PADDING = "x".repeat(200_000);

    /** Commits numbered edits in a loop, and prints each number after its commit. */
    static final class WriterProcess {
        private WriterProcess() {}

        static void main(String[] arguments) {
            FileEditRepository repository = new FileEditRepository(arguments[0], Clock.systemUTC());
            for (int editNumber = 1; editNumber <= 10_000; editNumber++) {
                var properties = Map.of("response.body", PADDING, "rate", String.valueOf(editNumber));
                var _ = repository
                        .beginTransaction()
                        .tryCommit(EditSet.EMPTY.withEdit(new StoredEdit("r", 1, true, properties, "me", null, null)));
                System.out.println(editNumber);
            }
        }
    }

    @Test
    @Timeout(300)
    void write_processKilled_leavesLastCommittedOrNextEditIntact(@TempDir Path directory) throws Exception {
        String file = directory.resolve("not/yet/there/edits.properties").toString();
        String javaExecutable = ProcessHandle.current().info().command().orElseThrow();
        for (int round = 1; round <= 8; round++) {
            Process writer = new ProcessBuilder(
                            javaExecutable,
                            "-cp",
                            System.getProperty("java.class.path"),
                            WriterProcess.class.getName(),
                            file)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            int lastCommitted = 0;
            try (BufferedReader lines = writer.inputReader()) {
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    lastCommitted = Integer.parseInt(line);
                    if (lastCommitted == 3) {
                        // Varies the point of a write at which the kill occurs.
                        Thread.sleep(3L * round);
                        writer.toHandle().destroyForcibly();
                    }
                }
            }
            writer.waitFor();

            var properties = new FileEditRepository(file, Clock.systemUTC())
                    .readEdits()
                    .mergeEdits("r")
                    .properties();
            assertThat(lastCommitted).isGreaterThanOrEqualTo(3);
            assertThat(Integer.parseInt(properties.get("rate"))).isBetween(lastCommitted, lastCommitted + 1);
            assertThat(properties.get("response.body")).hasSameSizeAs(PADDING);
        }
    }
}
