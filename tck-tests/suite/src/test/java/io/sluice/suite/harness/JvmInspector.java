package io.sluice.suite.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Inspects a running JVM with the JDK's {@code jcmd}. */
public record JvmInspector(ProcessHandle process) {
    /** The JVM option that makes every garbage collection clear softly reachable objects. */
    public static final String NO_SOFT_REFERENCES = "-XX:SoftRefLRUPolicyMSPerMB=0";

    private static final Pattern THREAD_HEADER = Pattern.compile("(?m)^\"(.*)\" #");
    private static final Pattern HISTOGRAM_ROW = Pattern.compile("(?m)^ *\\d+: +(\\d+) +(\\d+) +(\\S+)");

    /** The live instances of one class. A class that two class loaders have loaded has two entries. */
    public record HistogramEntry(String type, long count, long bytes) {}

    /** Returns the names of the platform threads. */
    public List<String> getThreadNames() {
        return THREAD_HEADER
                .matcher(runJcmd("Thread.print"))
                .results()
                .map(thread -> thread.group(1))
                .toList();
    }

    /** Runs a full garbage collection, and returns the histogram of the remaining objects. */
    public List<HistogramEntry> getHeapHistogram() {
        return HISTOGRAM_ROW
                .matcher(runJcmd("GC.class_histogram"))
                .results()
                .map(row ->
                        new HistogramEntry(row.group(3), Long.parseLong(row.group(1)), Long.parseLong(row.group(2))))
                // Filler objects only pad unused heap space.
                .filter(entry -> !entry.type().contains("jdk.internal.vm.Filler"))
                .toList();
    }

    private String runJcmd(String command) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        try {
            // Use a file, not a pipe: a JVM that inspects itself cannot drain the pipe while it runs the command.
            Path outputFile = Files.createTempFile("jcmd", ".txt");
            Process jcmdProcess = new ProcessBuilder(
                            jcmd,
                            "-J-XX:+UseSerialGC",
                            "-J-XX:TieredStopAtLevel=1",
                            "-J-Dsun.tools.attach.attachTimeout=60000",
                            String.valueOf(process.pid()),
                            command)
                    .redirectErrorStream(true)
                    .redirectOutput(outputFile.toFile())
                    .start()
                    .onExit()
                    .join();
            String outputText = Files.readString(outputFile);
            Files.delete(outputFile);
            if (jcmdProcess.exitValue() != 0) {
                throw new IllegalStateException("jcmd " + command + " failed:\n" + outputText);
            }
            return outputText;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
