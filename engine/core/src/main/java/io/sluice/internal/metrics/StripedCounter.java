package io.sluice.internal.metrics;

import io.sluice.internal.concurrent.VarHandles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * An exact counter that a busy thread updates with no atomic operation, in a cell that only it writes. Other threads
 * use a {@link LongAdder}: virtual threads, threads whose cell is taken, and all threads while the counter is cold.
 */
public final class StripedCounter {
    private static final VarHandle CELLS = VarHandles.findField(MethodHandles.lookup(), "cells", Cell[].class);
    private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(Cell[].class);
    private static final VarHandle VALUE =
            VarHandles.findField(MethodHandles.lookup(), Cell.class, "value", long.class);
    private static final int CELL_COUNT =
            Integer.highestOneBit(Math.min(32, Runtime.getRuntime().availableProcessors()) * 16 - 1);

    /** A thread tries to claim a cell in one of about this many updates of the adder. */
    private static final int UPDATES_PER_CLAIM = 4096;

    private final LongAdder adder = new LongAdder();
    private volatile @Nullable Cell @Nullable [] cells;

    /** Keeps the fields of a {@link Cell} out of the cache line of the object before it. */
    @SuppressWarnings("UnusedVariable")
    private static class LeadingPadding {
        long padding1, padding2, padding3, padding4, padding5, padding6;
    }

    /** The owner is referenced weakly, because a thread references its context class loader. */
    @SuppressWarnings("UnusedVariable")
    private static final class Cell extends LeadingPadding {
        final long ownerId;
        long value;
        long padding7, padding8, padding9, padding10, padding11, padding12;
        final WeakReference<Thread> owner;

        Cell(Thread owner, long value) {
            ownerId = owner.threadId();
            this.owner = new WeakReference<>(owner);
            this.value = value;
        }
    }

    public void increment() {
        add(1);
    }

    public void add(long addend) {
        long threadId = Thread.currentThread().threadId();
        @Nullable Cell[] current = cells;
        if (current != null
                && current[(int) threadId & (CELL_COUNT - 1)] instanceof Cell cell
                && cell.ownerId == threadId) {
            VALUE.setRelease(cell, cell.value + addend);
        } else {
            addShared(addend);
        }
    }

    public long sum() {
        long sum = adder.sum();
        @Nullable Cell[] current = cells;
        for (int index = 0; current != null && index < CELL_COUNT; index++) {
            if (CELL.getAcquire(current, index) instanceof Cell cell) {
                sum += (long) VALUE.getAcquire(cell);
            }
        }
        return sum;
    }

    private void addShared(long addend) {
        adder.add(addend);
        try {
            if (ThreadLocalRandom.current().nextInt(UPDATES_PER_CLAIM) == 0
                    && !Thread.currentThread().isVirtual()) {
                tryClaimCell(Thread.currentThread());
            }
        } catch (VirtualMachineError _) {
            // A cell is only an optimization, and the caller may be halfway through an admission or a release.
        }
    }

    /** The cell of a terminated thread is replaced by one that continues from its value. */
    private void tryClaimCell(Thread thread) {
        if (cells == null) {
            CELLS.compareAndSet(this, null, new Cell[CELL_COUNT]);
        }
        int index = (int) thread.threadId() & (CELL_COUNT - 1);
        Cell previous = (Cell) CELL.getAcquire(cells, index);
        if (previous == null || !(previous.owner.get() instanceof Thread owner && owner.isAlive())) {
            CELL.compareAndSet(
                    cells, index, previous, new Cell(thread, previous == null ? 0 : (long) VALUE.getAcquire(previous)));
        }
    }
}
