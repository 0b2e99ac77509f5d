package io.sluice.internal.parse;

import java.util.function.Function;

/** A parsed scalar or list element, with the canonical text that parses to the same value. */
record ParsedValue(Object value, String canonicalText) {
    static ParsedValue ofText(String text) {
        return new ParsedValue(text, text);
    }

    static <T> ParsedValue of(T value, Function<T, String> formatter) {
        return new ParsedValue(value, formatter.apply(value));
    }
}
