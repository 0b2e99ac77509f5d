package io.sluice.cdi.compat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.internal.parse.PropertiesSyntax;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.ConfigFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;

/**
 * Gives {@code microprofile-config.properties} the same encoding, UTF-8, on every server. Payara decodes the file as
 * ISO-8859-1, and names its config source "Properties". This class decodes the file in both encodings, recognizes a
 * source's property by its exact name and value, and substitutes the UTF-8 value and the file name. It reads
 * that value as a rule file is read, so a backslash that the server has dropped is an error.
 */
@Workaround(servers = "Payara 7", test = "operations.ConfigIT")
public final class PackagedProperties {
    private static final String PAYARA_SOURCE_NAME = "Properties";

    private record Property(String name, String value) {}

    private record FileEntry(String fileName, PropertiesSyntax.Property property) {}

    /** The UTF-8 entry for each packaged property, under either decoding of its value. */
    private final Map<Property, FileEntry> utf8Entries = new HashMap<>();

    /** Reads the default file and the file of each of {@code profiles} from {@code classLoader}. */
    public PackagedProperties(ClassLoader classLoader, List<String> profiles) {
        readResources(classLoader, "META-INF/microprofile-config.properties");
        for (String profile : profiles) {
            readResources(classLoader, "META-INF/microprofile-config-" + profile + ".properties");
        }
    }

    /** Corrects the value and the origin of {@code entry}, if it was read from a packaged file, and reports its errors. */
    public ConfigEntry correctEntry(ConfigEntry entry, Consumer<ValidationError> errors) {
        FileEntry fileEntry = utf8Entries.get(new Property(entry.name(), entry.value()));
        if (fileEntry == null) {
            return entry;
        }
        PropertiesSyntax.Property property = fileEntry.property();
        if (property.problem() instanceof String problem) {
            errors.accept(
                    new ValidationError(entry.name(), fileEntry.fileName() + ":" + property.lineNumber(), problem));
        }
        String origin = entry.origin().equals(PAYARA_SOURCE_NAME) ? fileEntry.fileName() : entry.origin();
        return new ConfigEntry(entry.name(), property.value(), origin);
    }

    private void readResources(ClassLoader classLoader, String fileName) {
        try {
            // Payara reaches the META-INF directory at the root of a WAR by the relative path.
            for (String path : List.of(fileName, "../../" + fileName)) {
                for (URL resource : Collections.list(classLoader.getResources(path))) {
                    try (InputStream input = ConfigFiles.openUncached(resource)) {
                        indexFile(input.readAllBytes(), fileName);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the class-path resource " + fileName, e);
        }
    }

    private void indexFile(byte[] content, String fileName) throws IOException {
        Map<String, String> latin1Values = parseProperties(new String(content, ISO_8859_1));
        String text = new String(content, UTF_8);
        Map<String, String> utf8Values = parseProperties(text);
        PropertiesSyntax.readProperties(text, property -> {
            String name = property.name();
            if (utf8Values.get(name) instanceof String value) {
                FileEntry entry = new FileEntry(fileName, property);
                utf8Entries.put(new Property(name, value), entry);
                utf8Entries.put(new Property(name, latin1Values.getOrDefault(name, value)), entry);
            }
            return true;
        });
    }

    private static Map<String, String> parseProperties(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text));
        Map<String, String> values = new HashMap<>();
        properties.forEach((name, value) -> values.put(ConfigFiles.stripByteOrderMark((String) name), (String) value));
        return values;
    }
}
