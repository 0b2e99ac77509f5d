package io.sluice.spi;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.function.Consumer;

/** A rule file format other than Java properties. Implementations are found by {@link java.util.ServiceLoader}. */
public interface RuleFormat {
    /** Returns the file name suffix of this format, in lower case, such as {@code .json}. */
    String getFileExtension();

    /**
     * Translates the text of a file to Sluice's properties.
     *
     * @param fileName the prefix of the origin of each entry and validation error
     * @param errors receives a validation error for each part of {@code text} that cannot be translated
     */
    List<ConfigEntry> read(String text, String fileName, Consumer<ValidationError> errors);
}
