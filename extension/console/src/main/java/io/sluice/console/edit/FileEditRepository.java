package io.sluice.console.edit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Clock;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stores all edits in one file, which it replaces atomically. It assumes that no other process writes concurrently. */
final class FileEditRepository implements EditRepository {
    private static final long MAX_FILE_BYTES = 16 << 20;

    private final String fileName;
    private final Clock clock;

    /** The identity, modification time and size of the file that was last read; null forces a read. */
    private @Nullable String cachedFingerprint;

    private EditSet cachedEdits = EditSet.EMPTY;

    FileEditRepository(String fileName, Clock clock) {
        this.fileName = fileName;
        this.clock = clock;
    }

    String getFileName() {
        return fileName;
    }

    @Override
    public EditSet readEdits() {
        try {
            reloadIfModified(Path.of(fileName));
        } catch (NoSuchFileException _) {
            cachedFingerprint = null;
            cachedEdits = EditSet.EMPTY;
        } catch (CharacterCodingException e) {
            throw createException("read", "the file is not valid UTF-8", e);
        } catch (IOException e) {
            throw createException("read", e.toString(), e);
        } catch (IllegalArgumentException e) {
            throw createException("read", e.getMessage(), e);
        }
        return cachedEdits.withoutExpired(clock.instant());
    }

    @Override
    public Transaction beginTransaction() {
        cachedFingerprint = null;
        return new Transaction(readEdits(), updated -> {
            try {
                writeAtomically(EditCodec.encodeEdits(updated));
            } catch (IOException e) {
                throw createException("written", e.toString(), e);
            }
            cachedFingerprint = null;
            return true;
        });
    }

    private void reloadIfModified(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        String fingerprint = attributes.fileKey() + " " + attributes.lastModifiedTime() + " " + attributes.size();
        if (!fingerprint.equals(cachedFingerprint)) {
            if (!attributes.isRegularFile() || attributes.size() > MAX_FILE_BYTES) {
                throw new IllegalArgumentException("expected a regular file of at most 16 MiB");
            }
            cachedEdits = EditCodec.decodeEdits(Files.readString(file));
            cachedFingerprint = fingerprint;
        }
    }

    private void writeAtomically(String text) throws IOException {
        Path configuredPath = Path.of(fileName);
        // Resolves a symbolic link first, because the move would replace the link itself.
        Path file = Files.exists(configuredPath) ? configuredPath.toRealPath() : configuredPath.toAbsolutePath();
        Path directory = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (bytes.length > MAX_FILE_BYTES) {
            throw new IOException("the edits need " + bytes.length + " bytes, and the limit is 16 MiB");
        }
        Path temporaryFile = directory.resolve(file.getFileName() + ".next");
        Files.write(temporaryFile, bytes, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
        // Only POSIX file systems support these permissions and an fsync of a directory.
        boolean posix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
        if (posix && Files.exists(file)) {
            Files.setPosixFilePermissions(temporaryFile, Files.getPosixFilePermissions(file));
        }
        Files.move(temporaryFile, file, ATOMIC_MOVE);
        if (posix) {
            try (FileChannel directoryChannel = FileChannel.open(directory)) {
                directoryChannel.force(true);
            }
        }
    }

    private EditRepositoryException createException(String action, @Nullable String reason, Exception cause) {
        return new EditRepositoryException(
                "sluice.console.store (" + fileName + ") cannot be " + action + ": " + reason, cause);
    }
}
