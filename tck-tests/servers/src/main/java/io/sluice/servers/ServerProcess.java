package io.sluice.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A server's JVM process and its log. */
final class ServerProcess {
    private static final Duration WAIT_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    private final Process process;
    private final Path logFile;

    ServerProcess(Path baseDirectory, Path logFile, List<String> arguments, Map<String, String> environment)
            throws IOException {
        Path watchdogJar = Archive.createJar("watchdog")
                .addClasses(ParentProcessWatchdog.class)
                .addTextFile("META-INF/MANIFEST.MF", "Premain-Class: " + ParentProcessWatchdog.class.getName() + "\n")
                .writeTo(baseDirectory);
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-javaagent:" + watchdogJar,
                "-Djava.io.tmpdir=" + Files.createDirectory(baseDirectory.resolve("temporary")),
                "-Dstdout.encoding=UTF-8",
                "-Dstderr.encoding=UTF-8"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(baseDirectory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
        builder.environment().putAll(environment);
        this.logFile = logFile;
        this.process = builder.start();
    }

    ProcessHandle getHandle() {
        return process.toHandle();
    }

    /** Returns the log output after the first {@code offset} bytes. */
    String readLogFrom(long offset) {
        try (InputStream bytes = Files.newInputStream(logFile)) {
            bytes.skipNBytes(offset);
            return new String(bytes.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void waitUntil(String description, BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (waitForExit(POLL_INTERVAL)) {
                throw new IllegalStateException(
                        "The server exited while waiting for " + description + ":\n" + readLogFrom(0));
            }
            if (System.nanoTime() - startNanos > WAIT_TIMEOUT.toNanos()) {
                throw new IllegalStateException(
                        "Timed out after " + WAIT_TIMEOUT + " waiting for " + description + ":\n" + readLogFrom(0));
            }
        }
    }

    void stop() {
        // Process.destroy() would also close the standard input, and the watchdog would halt the JVM during shutdown.
        getHandle().destroy();
        try {
            waitForExit(SHUTDOWN_TIMEOUT);
        } finally {
            kill();
        }
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    private boolean waitForExit(Duration timeout) {
        try {
            return process.waitFor(timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for the server", e);
        }
    }
}
