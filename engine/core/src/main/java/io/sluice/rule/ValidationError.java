package io.sluice.rule;

import java.io.Serializable;

/**
 * One error in the configuration.
 *
 * @param property the full property name or, for an error that has no property, its location
 * @param origin as in {@link ConfigEntry}
 * @param message the problem and its correction, as a clause whose subject is {@code property}
 */
public record ValidationError(String property, String origin, String message) implements Serializable {
    /** Returns one line, with control characters escaped to prevent log injection. */
    @Override
    public String toString() {
        String location = origin.isEmpty() || origin.equals(property) ? property : property + " (" + origin + ")";
        return escapeControlCharacters(location + ": " + message);
    }

    private static String escapeControlCharacters(String text) {
        var escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) || c == '\u2028' || c == '\u2029') {
                escaped.append("\\u%04x".formatted((int) c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }
}
