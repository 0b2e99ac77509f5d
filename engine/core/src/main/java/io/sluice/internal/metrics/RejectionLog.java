package io.sluice.internal.metrics;

import io.sluice.Monitor;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ring buffer of the most recent sampled rejections. It is lock-free, because writers may hold a spin lock. */
public final class RejectionLog {
    private static final int CAPACITY = 200;

    private final AtomicReferenceArray<@Nullable Entry> entries = new AtomicReferenceArray<>(CAPACITY);
    private final AtomicLong nextSequenceNumber = new AtomicLong();

    private record Entry(long sequenceNumber, Monitor.RejectionEvent event) {}

    public void addEvent(Monitor.RejectionEvent event) {
        Entry entry = new Entry(nextSequenceNumber.getAndIncrement(), event);
        // A writer that was descheduled for a whole cycle of the ring must not overwrite a newer entry.
        entries.updateAndGet(
                (int) (entry.sequenceNumber % CAPACITY),
                existing -> existing != null && existing.sequenceNumber > entry.sequenceNumber ? existing : entry);
    }

    /** Returns the logged events, newest first. */
    public List<Monitor.RejectionEvent> getEvents() {
        return IntStream.range(0, CAPACITY)
                .boxed()
                .flatMap(index -> Stream.ofNullable(entries.get(index)))
                .sorted(Comparator.comparingLong(Entry::sequenceNumber).reversed())
                .map(Entry::event)
                .toList();
    }
}
