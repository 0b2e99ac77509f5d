package io.sluice.internal.limit;

import org.jspecify.annotations.Nullable;

/** Assigns the slots of a {@link LimitData} to the limits of one chain while they are created. */
public final class LimitLayout {
    private int slotCount;
    private @Nullable EntryRing lastRing;

    /** Reserves {@code count} consecutive slots, and returns the first. */
    public int allocateSlots(int count) {
        slotCount += count;
        return slotCount - count;
    }

    public int getSlotCount() {
        return slotCount;
    }

    EntryRing allocateRing() {
        lastRing = new EntryRing(allocateSlots(1), lastRing);
        return lastRing;
    }
}
