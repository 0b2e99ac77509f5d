package io.sluice.benchmarks.peers;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The state of one benchmark thread: its random key sequence, and its decision counts in this iteration. */
@State(Scope.Thread)
public class CallerState extends CacheLinePadding {
    /** Divides the 2^32 new keys among 16 threads. */
    private static final int NEW_KEYS_PER_THREAD = 1 << 28;

    private static final AtomicInteger NEXT_KEY_RANGE = new AtomicInteger();

    private int newKeyIndex = NEXT_KEY_RANGE.getAndAdd(NEW_KEYS_PER_THREAD);
    private long randomState = ThreadLocalRandom.current().nextLong();
    long admittedCount;
    long rejectedCount;

    @Setup(Level.Iteration)
    public void resetCounts() {
        admittedCount = 0;
        rejectedCount = 0;
    }

    /** Returns a uniformly random element of {@code keys}. */
    public String pickKey(String[] keys) {
        return keys[pickIndex(keys.length)];
    }

    /** Returns a uniformly random index below {@code bound}, from a linear congruential generator. */
    int pickIndex(int bound) {
        randomState = randomState * 6364136223846793005L + 1442695040888963407L;
        return (int) (((randomState >>> 32) * bound) >>> 32);
    }

    /** Returns a key that no thread has used. Multiplying by an odd number permutes the indexes, so keys are not sequential. */
    String createNewKey() {
        return Integer.toString(newKeyIndex++ * 0x9E3779B9);
    }

    public void recordDecision(boolean wasAdmitted) {
        if (wasAdmitted) {
            admittedCount++;
        } else {
            rejectedCount++;
        }
    }
}
