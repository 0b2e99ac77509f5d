package io.sluice.internal.match;

import java.util.List;

/**
 * A pattern in which {@code *} matches any sequence of characters. Matching each literal at its leftmost occurrence
 * never requires backtracking, so the time is linear in the length of the value.
 *
 * @param literals the possibly empty substrings before, between and after the wildcards
 */
record Glob(List<String> literals) {
    static Glob compile(String pattern) {
        return new Glob(List.of(pattern.split("\\*", -1)));
    }

    static boolean matchesAny(List<Glob> globs, String value) {
        for (int i = 0; i < globs.size(); i++) {
            if (globs.get(i).matches(value)) {
                return true;
            }
        }
        return false;
    }

    boolean matches(String value) {
        int lastIndex = literals.size() - 1;
        if (lastIndex == 0) {
            return value.equals(literals.getFirst());
        }
        int fromIndex = literals.getFirst().length();
        int toIndex = value.length() - literals.getLast().length();
        if (fromIndex > toIndex || !value.startsWith(literals.getFirst()) || !value.endsWith(literals.getLast())) {
            return false;
        }
        for (int i = 1; i < lastIndex; i++) {
            int matchIndex = value.indexOf(literals.get(i), fromIndex, toIndex);
            if (matchIndex < 0) {
                return false;
            }
            fromIndex = matchIndex + literals.get(i).length();
        }
        return true;
    }

    @Override
    public String toString() {
        return String.join("*", literals);
    }
}
