package io.sluice.internal.limit;

import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * The numeric state of the limits of one rule and key. A slot that is 0 means no usage.
 *
 * <pre>
 * fields: | the first two words of the key |
 * array:  | its other words | the slots that a {@link LimitLayout} assigned | ring buffers, the first one last |
 * </pre>
 *
 * The subclass defines the key, whose lowest byte is its length in words. This is a superclass so that a key takes two
 * objects in total, and a look-up of a short key reads only one of them.
 */
public class LimitData {
    /** The number of key words that are fields, and so the minimum length of a key. */
    public static final int INLINE_KEY_WORDS = 2;

    private static final long[] EMPTY_KEY = {INLINE_KEY_WORDS, 0};

    private final long firstKeyWord;
    private final long secondKeyWord;
    private long[] words;

    /** Creates data that has no key and no usage. */
    protected LimitData(int slotCount) {
        this(EMPTY_KEY, slotCount);
    }

    protected LimitData(long[] key, int slotCount) {
        firstKeyWord = key[0];
        secondKeyWord = key[1];
        words = Arrays.copyOfRange(key, INLINE_KEY_WORDS, key.length + slotCount);
    }

    private LimitData(LimitData source) {
        firstKeyWord = source.firstKeyWord;
        secondKeyWord = source.secondKeyWord;
        words = source.words;
    }

    /** Creates data that has no key and no usage. */
    public static LimitData createEmpty(int slotCount) {
        return new LimitData(slotCount);
    }

    /** Creates data that has the key of this one and no usage. */
    public final LimitData createEmptyCopy(int slotCount) {
        return new LimitData(copyKey(), slotCount);
    }

    /** Returns an object that keeps the current array after {@link #replaceData}. */
    public final LimitData detachData() {
        return new LimitData(this);
    }

    public final long getSlot(int slot) {
        return words[getPrefixLength() + slot];
    }

    public final void setSlot(int slot, long value) {
        words[getPrefixLength() + slot] = value;
    }

    public final long getFirstKeyWord() {
        return firstKeyWord;
    }

    public final long getSecondKeyWord() {
        return secondKeyWord;
    }

    /** Returns all words of the key. It needs no lock. */
    protected final long[] copyKey() {
        long[] key = new long[INLINE_KEY_WORDS + getPrefixLength()];
        key[0] = firstKeyWord;
        key[1] = secondKeyWord;
        System.arraycopy(words, 0, key, INLINE_KEY_WORDS, getPrefixLength());
        return key;
    }

    /** Returns the array. Without the lock, only the words of the key may be read. */
    protected final long[] getWords() {
        return words;
    }

    /** Takes over the array of {@code replacement}, which has the same key. */
    protected final void replaceData(LimitData replacement) {
        replaceWords(replacement.words);
    }

    /** Reports that the array has grown by {@code addedWordCount}, which may be negative. */
    protected void handleResize(int addedWordCount) {}

    /** Returns the number of key words in the array. */
    protected final int getPrefixLength() {
        return ((int) firstKeyWord & 0xFF) - INLINE_KEY_WORDS;
    }

    /** Replaces {@code length} words from the array index {@code start} with {@code content}. */
    final void replaceRange(int start, int length, long[] content) {
        long[] resized = Arrays.copyOf(words, words.length - length + content.length);
        System.arraycopy(content, 0, resized, start, content.length);
        System.arraycopy(words, start + length, resized, start + content.length, words.length - start - length);
        replaceWords(resized);
    }

    private void replaceWords(long[] replacement) {
        int addedWordCount = replacement.length - words.length;
        // A look-up compares the key without the lock.
        VarHandle.storeStoreFence();
        words = replacement;
        handleResize(addedWordCount);
    }
}
