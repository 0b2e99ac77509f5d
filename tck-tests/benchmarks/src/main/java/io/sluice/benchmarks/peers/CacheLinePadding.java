package io.sluice.benchmarks.peers;

/**
 * Puts 128 bytes before the fields of a subclass. JMH pads a state object only after its fields, so the garbage collector
 * could otherwise place one thread's counters in a cache line that another thread reads, which doubles the measured time.
 */
@SuppressWarnings("MultiVariableDeclaration")
public abstract class CacheLinePadding {
    /** Fills the gap after the object header, which a subclass's field could otherwise use. */
    int headerGap;

    long padding0, padding1, padding2, padding3, padding4, padding5, padding6, padding7;
    long padding8, padding9, padding10, padding11, padding12, padding13, padding14, padding15;
}
