package io.sluice.internal.table;

/**
 * The hashes of a segment's recently evicted keys, in a direct-mapped cache. A key that alternates with new keys would
 * otherwise be the least used one each time, and start afresh with every call.
 */
final class EvictionHistory {
    private static final int MIN_SIZE = 64;
    private static final int SLOTS_PER_FINGERPRINT = 4;

    private final int[] fingerprints;

    EvictionHistory(int slotCount) {
        fingerprints = new int[Math.max(MIN_SIZE, slotCount / SLOTS_PER_FINGERPRINT)];
    }

    void addKey(long hash) {
        fingerprints[computePosition(hash)] = computeFingerprint(hash);
    }

    boolean containsKey(long hash) {
        return fingerprints[computePosition(hash)] == computeFingerprint(hash);
    }

    /** Uses the bits between the fingerprint and those that select the segment. */
    private int computePosition(long hash) {
        return ((char) (hash >>> Integer.SIZE) * fingerprints.length) >>> Character.SIZE;
    }

    private static int computeFingerprint(long hash) {
        return (int) hash | 1;
    }
}
