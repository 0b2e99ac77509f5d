package io.sluice.console.edit;

import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Logs operator actions. It replaces control characters and line separators, so input cannot forge a log line. */
public final class AuditLog {
    private static final System.Logger LOG = System.getLogger("io.sluice.console");
    private static final Pattern CONDITION_OPERATOR = Pattern.compile("(?i)\\sis\\s");

    private AuditLog() {}

    public static void logInfo(String message) {
        LOG.log(Level.INFO, sanitizeMessage(message));
    }

    static void logWarning(String message) {
        LOG.log(Level.WARNING, sanitizeMessage(message));
    }

    /** Formats a rule's properties for the log. Redacts conditions, which may contain an API key. */
    static String formatProperties(Map<String, String> properties) {
        Map<String, String> redacted = new TreeMap<>(properties);
        redacted.replaceAll((_, value) -> CONDITION_OPERATOR.matcher(value).find() ? "(hidden)" : value);
        return redacted.toString();
    }

    private static String sanitizeMessage(String message) {
        return message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}
