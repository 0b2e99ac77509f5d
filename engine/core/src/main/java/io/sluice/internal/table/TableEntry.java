package io.sluice.internal.table;

import io.sluice.internal.concurrent.SpinBackoff;
import io.sluice.internal.concurrent.VarHandles;
import io.sluice.internal.limit.LimitData;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The part of a limiter state that a {@link KeyTable} needs: its key and its non-reentrant spin lock. Unless a method
 * says otherwise, the caller holds the lock.
 *
 * <p>The lock is one bit of a header word, whose other bits only the holder writes. An acquisition is one atomic
 * operation and a release is none. A thread that holds the lock must not block: no executor, no I/O and no other monitor.
 */
public abstract class TableEntry extends LimitData {
    private static final VarHandle HEADER = VarHandles.findField(MethodHandles.lookup(), "header", int.class);

    private static final int LOCKED = 1;
    private static final int REMOVED = 1 << 1;

    /** {@link #handleModification} runs when the entry is next modified. */
    private static final int WATCHED = 1 << 2;

    /** See {@link Rating#RETURNED}. */
    static final int RETURNED = 1 << 3;

    /** The header bits from this position up belong to the subclass. */
    protected static final int FIRST_FREE_BIT = 4;

    private int header;

    protected TableEntry(int slotCount) {
        super(slotCount);
    }

    protected TableEntry(long[] packedKey, int slotCount) {
        super(packedKey, slotCount);
    }

    /** Acquires the lock. */
    public abstract void lock();

    /** Describes the entry in {@code rating}. */
    protected abstract void rateEntry(Rating rating, long nowNanos);

    /** Returns the heap size of the entry. It needs no lock before the entry is in a table. */
    protected abstract int estimateBytes();

    /** Runs when the table has removed the entry. */
    protected abstract void handleRemoval();

    /** Runs before an {@link #unlock} that follows {@link #watchModifications}. Returns whether to go on watching. */
    protected abstract boolean handleModification();

    /** Releases the lock. */
    public final void unlock() {
        try {
            if ((header & WATCHED) != 0 && !handleModification()) {
                header &= ~WATCHED;
            }
        } catch (VirtualMachineError _) {
            // The caller may hold other locks, or a new permit. The entry stays watched, so the next unlock retries.
        } finally {
            unlockUnmodified();
        }
    }

    /** Releases the lock. The caller changed nothing that a cached rejection or a rating depends on. */
    public final void unlockUnmodified() {
        HEADER.setRelease(this, header & ~LOCKED);
    }

    public final void watchModifications() {
        header |= WATCHED;
    }

    /** Returns whether the table has removed the entry, so that a call must look its key up again. */
    public final boolean isRemoved() {
        return (header & REMOVED) != 0;
    }

    /** Decodes the key of an entry that a table created. It needs no lock. */
    protected final String decodeKey() {
        return PackedKey.unpack(copyKey());
    }

    /** Returns the hash of the key of an entry that a table created. It needs no lock. */
    public final long computeKeyHash() {
        long hash = PackedKey.computeHash(getFirstKeyWord(), getSecondKeyWord());
        return PackedKey.extendHash(hash, getWords(), 0, getPrefixLength());
    }

    protected final void acquireLock() {
        int unlocked = header & ~LOCKED;
        if (!HEADER.compareAndSet(this, unlocked, unlocked | LOCKED)) {
            acquireContendedLock();
        }
    }

    /** Without the lock, the result may be stale. */
    protected final int getHeader() {
        return header;
    }

    protected final void setHeader(int header) {
        this.header = header;
    }

    final void markRemoved() {
        header |= REMOVED;
        handleRemoval();
    }

    /** Compares the words after the first two, of a key that has the same word count. It needs no lock. */
    final boolean hasKeyTail(long[] packedKey) {
        long[] words = getWords();
        for (int index = INLINE_KEY_WORDS; index < packedKey.length; index++) {
            if (packedKey[index] != words[index - INLINE_KEY_WORDS]) {
                return false;
            }
        }
        return true;
    }

    /** Reads both ends of the entry and of its array, and returns a meaningless number. It needs no lock. */
    final long touchMemory() {
        long[] words = getWords();
        return getSecondKeyWord() + (words.length == 0 ? 0 : words[words.length - 1]);
    }

    private void acquireContendedLock() {
        for (int attempt = 0; ; attempt++) {
            SpinBackoff.backOff(attempt);
            int current = (int) HEADER.getVolatile(this);
            if ((current & LOCKED) == 0 && HEADER.compareAndSet(this, current, current | LOCKED)) {
                return;
            }
        }
    }
}
