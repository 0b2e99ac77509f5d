package io.sluice.sentinel;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads files at and above the limits in docs/keys.md and docs/sentinel.md, in a JVM with the documented heap size. */
class SmallHeapTest {
    private static final String MAX_HEAP_OPTION = "-Xmx200m";

    @TempDir
    Path directory;

    private final List<String> files = new ArrayList<>();
    private final List<String> expectedOutputs = new ArrayList<>();

    @Test
    void read_filesAtAndAboveLimits_neverRunsOutOfMemory() throws Exception {
        addPropertiesFile(
                "20000 rules",
                joinGenerated(
                        20_000,
                        "\n",
                        "sluice.rule.%1$x.breaker.error-count=1\nsluice.rule.%1$x.failure-status=100-599\nsluice.rule.%1$x.rate=1/s\nsluice.rule.%1$x.per=ip"
                                ::formatted));
        addPropertiesFile(
                "2 rules",
                joinGenerated(
                        2,
                        "\n",
                        i -> "sluice.rule.r" + i + ".deny=role is "
                                + joinGenerated(62_000, "|", "%x-crawler*"::formatted)));
        addPropertiesFile(
                "4 rules",
                joinGenerated(
                        4,
                        "\n",
                        i -> "sluice.rule.r" + i + ".deny=" + joinGenerated(62_000, ",", "ip is ::%x"::formatted)));
        addPropertiesFile(
                "1 rules",
                "sluice.rule.r.rate=1/s\nsluice.rule.r.resource=" + joinGenerated(62_000, ",", "/%x/a*"::formatted));
        addJsonFile(
                "20000 rules", "[" + joinGenerated(20_000, ",", "{resource:'%x',count:1,paramIdx:0}"::formatted) + "]");

        addPropertiesFile("20000 rules or", joinGenerated(90_000, "\n", "sluice.rule.%x.rate=1/s"::formatted));
        addPropertiesFile("100000 properties", "a=\n".repeat(1_000_000));
        addPropertiesFile("250000 of the characters", "sluice.rule.r.resource=" + "a,".repeat(2_000_000));
        addPropertiesFile("longer than 1048576", "sluice.rule.r.deny=role is " + "a".repeat(4_000_000));
        addPropertiesFile(
                "expanded aliases",
                "sluice.aliases=a=" + "x*".repeat(500) + "\nsluice.rule.r.deny=via is a" + ",via is a".repeat(100_000));
        addPropertiesFile("1000 validation errors", joinGenerated(90_000, "\n", "sluice.rule.%x.rte=1/s"::formatted));
        addJsonFile("nesting depth", "{a:" + "[".repeat(4_000_000));
        addJsonFile("Token count", "{a:[" + "{},".repeat(1_000_000) + "]}");
        addJsonFile("more than 20000 rules", "[" + "{},".repeat(1_000_000) + "]");
        addJsonFile(
                "characters of values",
                "["
                        + joinGenerated(
                                9_000,
                                ",",
                                "{resource:'a',count:1,limitApp:'%x'},{resource:'a',count:1,limitApp:'other'}"
                                        ::formatted)
                        + "]");
        addPropertiesFile("larger than 4 MiB", "");
        try (var oversizedFile = new RandomAccessFile(files.getLast(), "rw")) {
            oversizedFile.setLength(300 << 20);
        }

        assertThat(readInChildJvm())
                .zipSatisfy(
                        expectedOutputs,
                        (actualLine, expectedText) -> assertThat(actualLine).contains(expectedText));
    }

    /** Runs in the child JVM. Prints the rule count or the last validation error of each file. */
    static void main(String[] files) {
        for (String file : files) {
            try {
                IO.println(Rules.read(Path.of(file)).getAll().size() + " rules");
            } catch (InvalidRulesException e) {
                IO.println(e.faults().getLast());
            }
        }
    }

    private List<String> readInChildJvm() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command = new ArrayList<>(List.of(java, MAX_HEAP_OPTION, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), SmallHeapTest.class.getName()));
        command.addAll(files);
        Path stderrFile = directory.resolve("errors");
        Process process =
                new ProcessBuilder(command).redirectError(stderrFile.toFile()).start();
        try (var output = process.inputReader()) {
            List<String> outputLines = output.readAllLines();
            assertThat(process.waitFor())
                    .as(() -> outputLines + contentOf(stderrFile.toFile()))
                    .isZero();
            return outputLines;
        }
    }

    private void addPropertiesFile(String expectedOutput, String text) throws IOException {
        addFile(".properties", expectedOutput, text);
    }

    private void addJsonFile(String expectedOutput, String text) throws IOException {
        addFile(".json", expectedOutput, text);
    }

    private void addFile(String extension, String expectedOutput, String text) throws IOException {
        files.add(Files.writeString(directory.resolve(files.size() + extension), text)
                .toString());
        expectedOutputs.add(expectedOutput);
    }

    private static String joinGenerated(int count, String separator, IntFunction<String> generator) {
        return IntStream.range(0, count).mapToObj(generator).collect(joining(separator));
    }
}
