package io.sluice.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.internal.parse.RuleFiles;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Polls one file of {@code sluice.files}. It compares the bytes on every poll: modification times and sizes miss rapid
 * edits, and a {@code WatchService} misses a replaced symbolic link.
 */
final class WatchedRuleFile {
    private static final Logger LOGGER = System.getLogger("io.sluice");
    private static final String CLASS_PATH_PREFIX = "classpath:";

    record Content(List<ConfigEntry> entries, List<ValidationError> errors) {}

    private final String fileName;
    private final ClassLoader classLoader;
    private boolean foundOnDisk;

    /** The last version that was neither truncated nor emptied, and the result of parsing it. */
    private byte @Nullable [] lastBytes;

    private Content lastContent = new Content(List.of(), List.of());

    WatchedRuleFile(String fileName, ClassLoader classLoader) {
        this.fileName = fileName;
        this.classLoader = classLoader;
    }

    Content read() {
        byte[] bytes;
        try (InputStream input = openFile()) {
            bytes = input.readNBytes(RuleFiles.MAX_BYTES + 1);
        } catch (NoSuchFileException _) {
            return createErrorContent("no such file or class-path resource; a relative path is resolved against "
                    + Path.of("").toAbsolutePath());
        } catch (IOException | InvalidPathException e) {
            return createErrorContent("cannot be read: " + e);
        }
        if (Arrays.equals(bytes, lastBytes)) {
            return lastContent;
        }
        if (lastBytes != null && isBlank(bytes) && !isBlank(lastBytes)) {
            return createErrorContent(
                    "has become empty; to remove all its rules, leave a comment line in it, or [] in JSON");
        }
        if (lastBytes != null && isTruncated(bytes, lastBytes)) {
            return createErrorContent(
                    "is truncated in the middle of a line; if it is complete, end it with a line break");
        }
        if (lastBytes == null && isBlank(bytes)) {
            LOGGER.log(Level.WARNING, "Sluice's rule file " + fileName + " is empty and defines no rules");
        }
        List<ValidationError> errors = new ArrayList<>();
        lastContent = new Content(RuleFiles.read(bytes, fileName, errors::add), errors);
        lastBytes = bytes;
        return lastContent;
    }

    private InputStream openFile() throws IOException {
        if (!fileName.startsWith(CLASS_PATH_PREFIX)) {
            Path path = Path.of(fileName);
            if (Files.isRegularFile(path)) {
                foundOnDisk = true;
                return Files.newInputStream(path);
            }
            if (Files.exists(path)) {
                throw new IOException("not a regular file");
            }
        }
        // A deleted file must not fall back to a class-path resource of the same name.
        URL resource = foundOnDisk
                ? null
                : classLoader.getResource(fileName.replaceFirst("^(" + CLASS_PATH_PREFIX + ")?/?", ""));
        if (resource == null) {
            throw new NoSuchFileException(fileName);
        }
        return ConfigFiles.openUncached(resource);
    }

    private static boolean isBlank(byte[] bytes) {
        return ConfigFiles.stripByteOrderMark(new String(bytes, UTF_8)).isBlank();
    }

    /** Detects truncations that still parse, such as {@code rate=}, or {@code concurrency=1} in place of 116. */
    private static boolean isTruncated(byte[] current, byte[] previous) {
        if (current.length == 0 || isLineBreak(current[current.length - 1])) {
            return false;
        }
        boolean isPrefix = Arrays.mismatch(current, previous) == current.length;
        return current[current.length - 1] == '='
                || (isPrefix && !isLineBreak(previous[current.length]) && isLineBreak(previous[previous.length - 1]));
    }

    private static boolean isLineBreak(byte character) {
        return character == '\n' || character == '\r';
    }

    private Content createErrorContent(String message) {
        return new Content(List.of(), List.of(new ValidationError("sluice.files", fileName, message)));
    }
}
