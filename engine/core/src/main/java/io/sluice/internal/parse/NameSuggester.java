package io.sluice.internal.parse;

import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Suggests corrections for misspelled names. */
public final class NameSuggester {
    private static final int MAX_NAME_LENGTH = 200;
    private static final int MIN_SUBSTRING_LENGTH = 4;

    private NameSuggester() {}

    /**
     * Returns the candidate with the smallest edit distance from {@code name}, ignoring case. If none is close, returns
     * the first candidate that contains {@code name} or is contained in it, or else null.
     */
    public static @Nullable String findClosest(String name, Collection<String> candidates) {
        if (name.length() > MAX_NAME_LENGTH) {
            return null;
        }
        String lowerCaseName = name.toLowerCase(Locale.ROOT);
        String closest = null;
        int distanceBound = Math.max(2, lowerCaseName.length() / 3) + 1;
        for (String candidate : candidates) {
            if (Math.abs(candidate.length() - lowerCaseName.length()) < distanceBound) {
                int distance = computeEditDistance(lowerCaseName, candidate.toLowerCase(Locale.ROOT));
                if (distance < distanceBound && distance < Math.max(lowerCaseName.length(), candidate.length())) {
                    closest = candidate;
                    distanceBound = distance;
                }
            }
        }
        return closest != null ? closest : findBySubstring(lowerCaseName, candidates);
    }

    /** Returns a message suffix such as {@code "; did you mean rate?"}; empty if no candidate is close. */
    public static String formatSuggestion(String name, Collection<String> candidates) {
        String closest = findClosest(name, candidates);
        return closest == null ? "" : "; did you mean " + closest + "?";
    }

    /** Detects an omitted or added word, as in {@code error-ratio} and {@code rate-limit}. */
    private static @Nullable String findBySubstring(String lowerCaseName, Collection<String> candidates) {
        for (String candidate : candidates) {
            String lowerCaseCandidate = candidate.toLowerCase(Locale.ROOT);
            if (Math.min(lowerCaseName.length(), lowerCaseCandidate.length()) >= MIN_SUBSTRING_LENGTH
                    && (lowerCaseCandidate.contains(lowerCaseName) || lowerCaseName.contains(lowerCaseCandidate))) {
                return candidate;
            }
        }
        return null;
    }

    /** The optimal string alignment distance: insertions, deletions, substitutions and adjacent transpositions. */
    private static int computeEditDistance(String left, String right) {
        int[][] distance = new int[left.length() + 1][right.length() + 1];
        for (int i = 0; i <= left.length(); i++) {
            for (int j = 0; j <= right.length(); j++) {
                if (i == 0 || j == 0) {
                    distance[i][j] = i + j;
                    continue;
                }
                int substitution = distance[i - 1][j - 1] + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
                distance[i][j] = Math.min(substitution, 1 + Math.min(distance[i - 1][j], distance[i][j - 1]));
                if (i > 1
                        && j > 1
                        && left.charAt(i - 1) == right.charAt(j - 2)
                        && left.charAt(i - 2) == right.charAt(j - 1)) {
                    distance[i][j] = Math.min(distance[i][j], distance[i - 2][j - 2] + 1);
                }
            }
        }
        return distance[left.length()][right.length()];
    }
}
