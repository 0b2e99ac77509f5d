package io.sluice.shop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A Markdown page. {@code name} is its path relative to the project root. */
record DocPage(String name) {
    Path getPath() {
        return Path.of("..", name);
    }

    String readText() {
        return readFile(getPath());
    }

    List<String> findCodeBlocks(String language) {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
                .matcher(readText())
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    static String readFile(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
