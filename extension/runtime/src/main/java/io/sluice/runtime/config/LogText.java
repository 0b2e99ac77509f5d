package io.sluice.runtime.config;

/** Prepares configured text for the log. */
public final class LogText {
    private LogText() {}

    /** Replaces each control character with a space, so that {@code text} cannot start a new log line. */
    public static String replaceControlCharacters(String text) {
        return text.replaceAll("\\p{Cntrl}", " ");
    }
}
