package io.sluice.internal.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.internal.limit.LimitData;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Encodes a key in at least two {@code long}s, and hashes it.
 *
 * <p>From the lowest byte, the encoding is the word count, the characters and zero padding. An ASCII character other than
 * NUL is one byte, and any other is three bytes that have the high bit set. Distinct strings have distinct encodings.
 *
 * <p>Clients choose the keys, and can make {@link String#hashCode} collide, so the hash has a random seed.
 */
final class PackedKey {
    static final int MIN_WORDS = LimitData.INLINE_KEY_WORDS;

    /** The maximum length of a key that {@link #packWord} can encode in two words. */
    static final int MAX_SHORT_LENGTH = MIN_WORDS * Long.BYTES - 1;

    /** The result of {@link #packWord} for text that needs {@link #pack}. */
    static final long NOT_ASCII = -1;

    private static final VarHandle LONG_VIEW =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** The lowest bit of each byte. */
    private static final long LOW_BITS = 0x0101010101010101L;

    private static final int ESCAPE_FLAG = 0x80;
    private static final int ESCAPE_BITS = 7;
    private static final int ESCAPE_BYTES = 3;

    private static final long FIRST_SEED = new SecureRandom().nextLong();
    private static final long SECOND_SEED = new SecureRandom().nextLong();
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private PackedKey() {}

    /** Returns one byte for each character. Copying them is faster than reading the characters one by one. */
    static byte[] toBytes(String key) {
        return key.getBytes(ISO_8859_1);
    }

    /** Returns the word at {@code wordIndex} for the result of {@link #toBytes}, without the word count. */
    static long packWord(byte[] bytes, int wordIndex) {
        int start = wordIndex * Long.BYTES - 1;
        if (start >= bytes.length) {
            return 0;
        }
        if (bytes.length < Long.BYTES) {
            return packOnlyWord(bytes);
        }
        int loadIndex = Math.max(0, Math.min(start, bytes.length - Long.BYTES));
        long word = (long) LONG_VIEW.get(bytes, loadIndex);
        if (!isPlainAscii(word)) {
            return NOT_ASCII;
        }
        return start < 0 ? word << Byte.SIZE : word >>> ((start - loadIndex) * Byte.SIZE);
    }

    /** Returns the encoding of {@code key}, which has at most 679 characters. */
    static long[] pack(String key) {
        byte[] bytes = toBytes(key);
        long[] words = new long[computeWordCount(bytes.length)];
        for (int wordIndex = 0; wordIndex < words.length; wordIndex++) {
            words[wordIndex] = packWord(bytes, wordIndex);
            if (words[wordIndex] == NOT_ASCII) {
                return packWithEscapes(key);
            }
        }
        words[0] |= words.length;
        return words;
    }

    static String unpack(long[] words) {
        StringBuilder key = new StringBuilder();
        int byteCount = getWordCount(words) * Long.BYTES;
        int index = 1;
        while (index < byteCount && readByte(words, index) != 0) {
            if (readByte(words, index) < ESCAPE_FLAG) {
                key.append((char) readByte(words, index++));
            } else {
                int character = 0;
                for (int part = 0; part < ESCAPE_BYTES; part++) {
                    character |= (readByte(words, index++) - ESCAPE_FLAG) << (part * ESCAPE_BITS);
                }
                key.append((char) character);
            }
        }
        return key.toString();
    }

    static long computeHash(long firstWord, long secondWord) {
        return mix(mix(firstWord ^ FIRST_SEED, secondWord ^ SECOND_SEED), GOLDEN_RATIO);
    }

    static long computeHash(long[] packedKey) {
        return extendHash(computeHash(packedKey[0], packedKey[1]), packedKey, MIN_WORDS, packedKey.length);
    }

    /** Continues the hash of a key's first two words with its other words. */
    static long extendHash(long hash, long[] words, int startIndex, int endIndex) {
        long extended = hash;
        for (int index = startIndex; index < endIndex; index++) {
            extended = computeHash(extended, words[index]);
        }
        return extended;
    }

    private static long packOnlyWord(byte[] bytes) {
        long word = 0;
        for (int index = 0; index < bytes.length; index++) {
            word |= Byte.toUnsignedLong(bytes[index]) << (index * Byte.SIZE);
        }
        return isPlainAscii(word | LOW_BITS << (bytes.length * Byte.SIZE)) ? word << Byte.SIZE : NOT_ASCII;
    }

    /**
     * Returns whether no byte of {@code word} has its high bit set, is 0, or is the question mark that {@link #toBytes}
     * substitutes for other characters. Subtracting 1 sets the high bit of a byte that is 0.
     */
    private static boolean isPlainAscii(long word) {
        return ((word | (word - LOW_BITS) | ((word ^ (LOW_BITS * '?')) - LOW_BITS)) & (LOW_BITS << ESCAPE_BITS)) == 0;
    }

    private static long[] packWithEscapes(String key) {
        long[] words = new long[computeWordCount(key.length() * ESCAPE_BYTES)];
        int byteCount = 0;
        for (int index = 0; index < key.length(); index++) {
            int character = key.charAt(index);
            boolean escaped = character == 0 || character >= ESCAPE_FLAG;
            for (int part = 0; part < (escaped ? ESCAPE_BYTES : 1); part++) {
                long value = escaped ? (character >>> (part * ESCAPE_BITS) | ESCAPE_FLAG) & 0xFF : character;
                byteCount++;
                words[byteCount / Long.BYTES] |= value << (byteCount % Long.BYTES * Byte.SIZE);
            }
        }
        words[0] |= computeWordCount(byteCount);
        return Arrays.copyOf(words, getWordCount(words));
    }

    private static int computeWordCount(int byteCount) {
        return Math.max(MIN_WORDS, byteCount / Long.BYTES + 1);
    }

    private static int getWordCount(long[] words) {
        return readByte(words, 0);
    }

    private static int readByte(long[] words, int index) {
        return (int) (words[index / Long.BYTES] >>> (index % Long.BYTES * Byte.SIZE)) & 0xFF;
    }

    /** Folds the 128-bit product. */
    private static long mix(long a, long b) {
        return Math.multiplyHigh(a, b) ^ (a * b);
    }
}
