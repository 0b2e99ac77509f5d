package io.sluice.servers;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Downloads a server with Maven on first use, and caches it unpacked in {@code ~/.cache/sluice}. */
final class DistributionCache {
    private static final String DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0";
    private static final List<String> REPOSITORY_PROPERTIES = List.of("maven.repo.local", "maven.repo.local.tail");

    private DistributionCache() {}

    /** Returns the jar, or the top-level directory of a zip, for {@code group:artifact:version:type}. */
    static synchronized Path fetchDistribution(String coordinates) throws IOException {
        Path cache = Files.createDirectories(Path.of(System.getProperty("user.home"), ".cache", "sluice"));
        Path directory = cache.resolve(coordinates.replace(':', '_'));
        try (FileChannel lock =
                FileChannel.open(Path.of(directory + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            if (Files.notExists(directory)) {
                Path stagingDirectory = Directories.recreateEmpty(Path.of(directory + ".partial"));
                downloadArtifact(coordinates, stagingDirectory);
                Files.move(stagingDirectory.resolve("content"), directory, StandardCopyOption.ATOMIC_MOVE);
                Directories.deleteRecursively(stagingDirectory);
            }
        }
        try (Stream<Path> content = Files.list(directory)) {
            return content.findFirst().orElseThrow(() -> new IOException(directory + " is empty; delete it"));
        }
    }

    private static void downloadArtifact(String coordinates, Path stagingDirectory) {
        System.out.println("Fetching " + coordinates + " (first use only)");
        List<String> command = new ArrayList<>(List.of(
                getMavenExecutable(),
                "--batch-mode",
                "--quiet",
                DEPENDENCY_PLUGIN + (coordinates.endsWith(":zip") ? ":unpack" : ":copy"),
                "-Dartifact=" + coordinates,
                "-DoutputDirectory=" + stagingDirectory.resolve("content")));
        for (String property : REPOSITORY_PROPERTIES) {
            if (System.getProperty(property) != null) {
                command.add("-D" + property + "=" + System.getProperty(property));
            }
        }
        Executables.runCommand(
                new ProcessBuilder(command).directory(stagingDirectory.toFile()),
                "Maven could not download " + coordinates);
    }

    private static String getMavenExecutable() {
        String script = File.separatorChar == '\\' ? "mvn.cmd" : "mvn";
        String home = System.getProperty("maven.home");
        return home == null ? script : Path.of(home, "bin", script).toString();
    }
}
