package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

final class Directories {
    private Directories() {}

    static Path recreateEmpty(Path directory) throws IOException {
        deleteRecursively(directory);
        return Files.createDirectories(directory);
    }

    static void deleteRecursively(Path directory) throws IOException {
        if (Files.exists(directory)) {
            for (Path path : listRecursively(directory).reversed()) {
                Files.delete(path);
            }
        }
    }

    /** Returns {@code directory} and its descendants, parents first. */
    static List<Path> listRecursively(Path directory) throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.sorted().toList();
        }
    }
}
