package io.sluice.internal.match;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/**
 * An n-gram index of globs, which tests a value only against the globs that can match it.
 *
 * <p>Each glob is indexed under one n-gram: up to eight consecutive literal characters, which every matching value
 * contains. An n-gram is packed into a {@code long} as the low byte of each character, so one pass over a value yields
 * all of its n-grams. A collision between packed n-grams costs an extra test and does not affect the result.
 */
final class GlobIndex {
    /** Up to this number of globs, a linear scan is faster than the index. */
    static final int MAX_UNINDEXED_GLOBS = 8;

    private static final int MAX_NGRAM_LENGTH = Long.BYTES;
    private static final int FILTER_BITS_PER_GLOB = 64;
    /** 2^64 divided by the golden ratio, for Fibonacci hashing. */
    private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final Map<Long, List<Glob>> bucketsByNgram = new HashMap<>();
    /** A Bloom filter with one hash function over the indexed n-grams, which avoids nearly every map lookup. */
    private final BitSet filter = new BitSet();

    private final int filterShift;
    /** One bit mask for each n-gram length in the index. */
    private final long[] ngramMasks;

    private final boolean matchesEverything;

    GlobIndex(List<Glob> globs) {
        filterShift = Long.numberOfLeadingZeros((long) globs.size() * FILTER_BITS_PER_GLOB);
        var ngramLengths = new BitSet();
        globs.stream().distinct().forEach(glob -> ngramLengths.set(addGlob(glob)));
        matchesEverything = ngramLengths.get(0);
        ngramMasks = ngramLengths.stream().mapToLong(GlobIndex::computeMask).toArray();
    }

    boolean matches(String value) {
        return matchesEverything || testBuckets(value, Glob::matchesAny);
    }

    /** Passes each glob that matches {@code value} to {@code action}, at least once. */
    void forEachMatch(String value, Consumer<Glob> action) {
        if (matchesEverything) {
            // A glob without a literal character is indexed under the empty n-gram.
            forEachMatch(bucketsByNgram.getOrDefault(0L, List.of()), value, action);
        }
        testBuckets(value, (bucket, _) -> {
            forEachMatch(bucket, value, action);
            return false;
        });
    }

    private static void forEachMatch(List<Glob> bucket, String value, Consumer<Glob> action) {
        for (Glob glob : bucket) {
            if (glob.matches(value)) {
                action.accept(glob);
            }
        }
    }

    /** Applies {@code predicate} to the bucket of each n-gram of {@code value}, until it returns true. */
    private boolean testBuckets(String value, BiPredicate<List<Glob>, String> predicate) {
        Set<List<Glob>> testedBuckets = null;
        long window = 0;
        for (int i = 0; i < value.length(); i++) {
            window = appendCharacter(window, value.charAt(i));
            for (long mask : ngramMasks) {
                long ngram = window & mask;
                if (filter.get(computeFilterIndex(ngram)) && bucketsByNgram.get(ngram) instanceof List<Glob> bucket) {
                    if (testedBuckets == null) {
                        testedBuckets = Collections.newSetFromMap(new IdentityHashMap<>(2));
                    }
                    if (testedBuckets.add(bucket) && predicate.test(bucket, value)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /**
     * Indexes {@code glob} under its n-gram with the smallest bucket.
     *
     * @return the length of that n-gram; 0 if {@code glob} consists only of wildcards
     */
    private int addGlob(Glob glob) {
        long bestNgram = 0;
        int bestLength = 0;
        int minBucketSize = Integer.MAX_VALUE;
        for (String literal : glob.literals()) {
            int length = Math.min(MAX_NGRAM_LENGTH, literal.length());
            long ngram = 0;
            for (int i = 0; i < literal.length(); i++) {
                ngram = appendCharacter(ngram, literal.charAt(i));
                int bucketSize = bucketsByNgram.getOrDefault(ngram, List.of()).size();
                if (i + 1 >= length
                        && (bucketSize < minBucketSize || (bucketSize == minBucketSize && length >= bestLength))) {
                    bestNgram = ngram;
                    bestLength = length;
                    minBucketSize = bucketSize;
                }
            }
        }
        bucketsByNgram.computeIfAbsent(bestNgram, _ -> new ArrayList<>(1)).add(glob);
        filter.set(computeFilterIndex(bestNgram));
        return bestLength;
    }

    private int computeFilterIndex(long ngram) {
        return (int) ((ngram * HASH_MULTIPLIER) >>> filterShift);
    }

    private static long appendCharacter(long window, char character) {
        return window << Byte.SIZE | (character & 0xFF);
    }

    private static long computeMask(int ngramLength) {
        return -1L >>> (Long.SIZE - Byte.SIZE * ngramLength);
    }
}
