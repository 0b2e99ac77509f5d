package io.sluice.internal.config;

import io.sluice.internal.parse.PropertyName;
import io.sluice.internal.parse.ValueText;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Expands MicroProfile Config's {@code ${name}} and {@code ${name:default}} expressions, which may be nested. The
 * server's own expansion is unusable for reloads, because it reads cached values.
 */
final class ExpressionExpander {
    private static final int MAX_DEPTH = 32;
    private static final int MAX_LOOKUPS = 1000;
    private static final int MAX_NAME_LENGTH = 512;
    private static final int MAX_LENGTH = 1_000_000;
    private static final int MAX_TOTAL_LENGTH = 4_000_000;

    private final Function<String, @Nullable String> lookUpProperty;

    /** The properties that are being expanded, outermost first, for cycle detection. */
    private final Deque<String> expansionStack = new ArrayDeque<>();

    private int lookupCount;
    /** The characters scanned for all entries, including those whose expansion failed. It bounds the output too. */
    private long totalLength;
    /** Whether a name in the current entry's expressions may be part of a secret, and so must not be in a message. */
    private boolean redactNames;

    private static final class ExpansionException extends Exception {
        ExpansionException(String message) {
            super(message, null, false, false);
        }
    }

    ExpressionExpander(Function<String, @Nullable String> lookUpProperty) {
        this.lookUpProperty = lookUpProperty;
    }

    /** Returns {@code entry} with its value expanded, or reports to {@code errorSink} and returns it unchanged. */
    ConfigEntry expandEntry(ConfigEntry entry, Consumer<ValidationError> errorSink) {
        if (!entry.value().contains("${") || totalLength > MAX_TOTAL_LENGTH) {
            return entry;
        }
        expansionStack.clear();
        expansionStack.add(entry.name());
        lookupCount = 0;
        // A misspelled property may be a secret one.
        redactNames = PropertyName.tryParse(entry.name()) == null || isSecret(entry.name());
        try {
            String value = expandText(entry.value(), 0);
            return new ConfigEntry(entry.name(), ValueText.escapeExpressions(entry.name(), value), entry.origin());
        } catch (ExpansionException e) {
            errorSink.accept(new ValidationError(entry.name(), entry.origin(), String.valueOf(e.getMessage())));
            return entry;
        }
    }

    private String expandText(String text, int depth) throws ExpansionException {
        if (depth > MAX_DEPTH) {
            throw new ExpansionException("nests expressions more than " + MAX_DEPTH + " levels deep");
        }
        countScannedCharacters(text.length());
        StringBuilder result = new StringBuilder();
        int offset = 0;
        for (int start = text.indexOf("${"); start >= 0; start = text.indexOf("${", offset)) {
            if (start > 0 && text.charAt(start - 1) == '\\') {
                result.append(text, offset, start - 1).append("${");
                offset = start + 2;
                continue;
            }
            int end = indexOfTopLevel('}', text, start + 2);
            if (end < 0) {
                throw new ExpansionException(
                        "a ${ has no closing }; for a literal ${, write \\\\${ in a properties file");
            }
            result.append(text, offset, start).append(evaluateExpression(text.substring(start + 2, end), depth + 1));
            if (result.length() > MAX_LENGTH) {
                throw new ExpansionException("expands to more than " + MAX_LENGTH + " characters");
            }
            offset = end + 1;
        }
        return result.append(text, offset, text.length()).toString();
    }

    private String evaluateExpression(String expression, int depth) throws ExpansionException {
        if (++lookupCount > MAX_LOOKUPS) {
            throw new ExpansionException("evaluates more than " + MAX_LOOKUPS + " expressions");
        }
        int colonIndex = indexOfTopLevel(':', expression, 0);
        String name = expandText(colonIndex < 0 ? expression : expression.substring(0, colonIndex), depth);
        if (name.length() > MAX_NAME_LENGTH) {
            throw new ExpansionException(
                    "has an expression whose name is longer than " + MAX_NAME_LENGTH + " characters");
        }
        String displayName = redactNames ? "***" : name;
        if (expansionStack.contains(name)) {
            String cycle = redactNames ? "" : ": " + String.join(" -> ", expansionStack) + " -> " + name;
            throw new ExpansionException("${" + displayName + "} refers to itself" + cycle);
        }
        String value = lookUpProperty.apply(name);
        if (value != null && !value.isEmpty()) {
            expansionStack.addLast(name);
            redactNames |= isSecret(name);
            // Trailing whitespace is invisible in a properties file, and would end up inside the expanded value.
            String strippedValue = value.strip();
            countScannedCharacters(value.length() - strippedValue.length());
            String expandedValue = expandText(strippedValue, depth);
            expansionStack.removeLast();
            return expandedValue;
        }
        if (colonIndex < 0) {
            throw new ExpansionException(
                    "${" + displayName + "} is not set; set it, or give a default as in ${" + displayName + ":10}");
        }
        return expandText(expression.substring(colonIndex + 1), depth);
    }

    private void countScannedCharacters(int characterCount) throws ExpansionException {
        totalLength += characterCount;
        if (totalLength > MAX_TOTAL_LENGTH) {
            throw new ExpansionException(
                    "exceeds the limit of " + MAX_TOTAL_LENGTH + " characters in all expanded values together");
        }
    }

    private static boolean isSecret(String propertyName) {
        return PropertyName.tryParse(propertyName) instanceof PropertyName name
                && name.configKey().isSecret();
    }

    /** Returns the first index of {@code character} that is outside any nested expression, or -1. */
    private static int indexOfTopLevel(char character, String text, int fromIndex) {
        int depth = 0;
        for (int i = fromIndex; i < text.length(); i++) {
            if (depth == 0 && text.charAt(i) == character) {
                return i;
            }
            if (text.startsWith("${", i)) {
                depth++;
            } else if (text.charAt(i) == '}') {
                depth--;
            }
        }
        return -1;
    }
}
