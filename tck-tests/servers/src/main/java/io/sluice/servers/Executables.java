package io.sluice.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Locates the executables that tests need in addition to the JDK and Maven. */
public final class Executables {
    private Executables() {}

    /** Finds {@code name} on the {@code PATH}. If it is missing, installs the Debian package of the same name first. */
    public static synchronized Path findOrInstall(String name) {
        return findOnPath(name)
                .or(() -> installPackage(name))
                .orElseThrow(() -> createMissingException(name, "the package does not contain it"));
    }

    private static Optional<Path> findOnPath(String name) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static Optional<Path> installPackage(String name) {
        if (findOnPath("apt-get").isEmpty()) {
            throw createMissingException(name, "this system has no apt-get");
        }
        runAptGet(name, "update");
        runAptGet(name, "install", "--yes", "--no-install-recommends", name);
        return findOnPath(name);
    }

    private static void runAptGet(String name, String... arguments) {
        List<String> command = new ArrayList<>();
        if (!"root".equals(System.getProperty("user.name"))) {
            command.addAll(List.of("sudo", "--non-interactive"));
        }
        command.addAll(List.of("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"));
        command.addAll(List.of(arguments));
        runCommand(new ProcessBuilder(command), "Install " + name + " and put it on the PATH");
    }

    /** Runs {@code command} to completion. A failure's message has {@code messagePrefix} and the output. */
    static void runCommand(ProcessBuilder command, String messagePrefix) {
        String failureMessage = messagePrefix + ". Command failed: " + String.join(" ", command.command());
        try {
            Process process = command.redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(failureMessage + "\n" + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(failureMessage, e);
        }
    }

    private static IllegalStateException createMissingException(String name, String reason) {
        return new IllegalStateException("Install " + name + " and put it on the PATH: " + reason);
    }
}
