package io.sluice.internal.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import io.sluice.spi.RuleFormat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/** Reads rule files into configuration entries. */
public final class RuleFiles {
    /** The maximum file size. To have a larger file rejected, a caller needs to read only one byte more than this. */
    public static final int MAX_BYTES = 4 << 20;

    /** The formats that a properties parser would misread, by their file name extension. */
    private static final Map<String, String> UNSUPPORTED_FORMATS =
            Map.of(".yaml", "YAML", ".yml", "YAML", ".xml", "XML", ".toml", "TOML");

    private RuleFiles() {}

    /** Reads {@code file} as {@link #read(byte[], String, Consumer)} does. An I/O error is a validation error. */
    public static List<ConfigEntry> read(Path file, Consumer<ValidationError> errors) {
        String fileName = file.toString();
        try (InputStream input = Files.newInputStream(file)) {
            return read(input.readNBytes(MAX_BYTES + 1), fileName, errors);
        } catch (IOException e) {
            errors.accept(new ValidationError(fileName, fileName, "cannot be read: " + e));
            return List.of();
        }
    }

    /**
     * Returns the entries of a UTF-8 file, each with {@code fileName:line} as its origin. Profiles and expressions
     * are unresolved.
     *
     * @param fileName selects the format: the {@link RuleFormat} with its extension, or else Java properties
     */
    public static List<ConfigEntry> read(byte[] content, String fileName, Consumer<ValidationError> errors) {
        try {
            return readEntries(decodeUtf8(content), fileName, new BoundedErrorSink(errors));
        } catch (SyntaxException e) {
            errors.accept(new ValidationError(fileName, fileName, e.getMessage()));
            return List.of();
        }
    }

    private static List<ConfigEntry> readEntries(String text, String fileName, BoundedErrorSink errors)
            throws SyntaxException {
        if (text.isBlank()) {
            return List.of();
        }
        String lowerCaseName = fileName.toLowerCase(Locale.ROOT);
        for (RuleFormat format : ServiceLoader.load(RuleFormat.class, RuleFormat.class.getClassLoader())) {
            if (lowerCaseName.endsWith(format.getFileExtension())) {
                return format.read(text, fileName, errors);
            }
        }
        if (lowerCaseName.endsWith(".json")) {
            throw new SyntaxException(
                    "is JSON; add the dependency io.sluice:sluice-sentinel to read Sentinel's rule files");
        }
        String extension = lowerCaseName.substring(Math.max(0, lowerCaseName.lastIndexOf('.')));
        if (UNSUPPORTED_FORMATS.get(extension) instanceof String format) {
            throw new SyntaxException("is " + format + ", which is not a supported format; use a .properties file with"
                    + " lines such as sluice.rule.orders.rate=100/s, or a .json file with Sentinel's rules");
        }
        return new PropertiesFileReader(fileName, errors).readEntries(text);
    }

    /** Decodes {@code content} strictly, and strips a byte-order mark. */
    private static String decodeUtf8(byte[] content) throws SyntaxException {
        if (content.length > MAX_BYTES) {
            throw new SyntaxException("is larger than " + (MAX_BYTES >> 20) + " MiB; split it into several files");
        }
        String firstBytes = HexFormat.of().formatHex(content, 0, Math.min(content.length, 4));
        if (firstBytes.startsWith("fffe") || firstBytes.startsWith("feff") || firstBytes.equals("0000feff")) {
            String encoding = firstBytes.equals("fffe0000") || firstBytes.equals("0000feff") ? "UTF-32" : "UTF-16";
            throw new SyntaxException("has the byte-order mark of " + encoding + "; save it as UTF-8");
        }
        var buffer = ByteBuffer.wrap(content);
        try {
            String text = UTF_8.newDecoder().decode(buffer).toString();
            if (text.indexOf('\0') >= 0) {
                throw new SyntaxException("contains NUL characters, which indicates UTF-16; save it as UTF-8");
            }
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException _) {
            throw new SyntaxException("is not valid UTF-8 at byte " + buffer.position() + "; save it as UTF-8");
        }
    }
}
