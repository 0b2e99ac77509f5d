package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Windows;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The open {@link SampleWindow}, and the sealed ones that still have pending calls. A call's start time identifies its
 * window. After the first, each window holds {@code max(min(SIZE_GROWTH_FACTOR × previous size, TARGET_SIZE),
 * MIN_CALLS_PER_SLOT × concurrency)} calls or more, and lasts at least {@code MIN_DURATION_NANOS}.
 */
final class SampleWindowQueue {
    private final ArrayDeque<SampleWindow> sealedWindows = new ArrayDeque<>(2);
    private @Nullable SampleWindow openWindow;
    private int windowSize;

    /** Returns the window for a call admitted now, if there is one. Calls with the same timestamp share a window. */
    @Nullable
    SampleWindow findJoinableWindow(long nowNanos) {
        return openWindow != null ? openWindow : findWindow(nowNanos);
    }

    SampleWindow openWindow(long nowNanos, int concurrency, LimitMode mode) {
        int grownSize = Math.min(Windows.SIZE_GROWTH_FACTOR * windowSize, Windows.TARGET_SIZE);
        windowSize =
                windowSize == 0 ? Windows.FIRST_SIZE : Math.max(grownSize, Windows.MIN_CALLS_PER_SLOT * concurrency);
        openWindow = new SampleWindow(nowNanos, mode);
        return openWindow;
    }

    /** Without an open window, neither these calls nor their time belong to one. */
    void recordUnmeasuredAdmissions(int callCount) {
        if (openWindow != null) {
            openWindow.recordUnmeasuredAdmissions(callCount);
        }
    }

    /** A probe's window is never full: it is sealed when the probe ends. */
    void sealWindowIfFull(long nowNanos) {
        long minDurationNanos = windowSize == Windows.FIRST_SIZE ? 0 : Windows.MIN_DURATION_NANOS;
        if (openWindow != null && !openWindow.isProbe() && openWindow.isFull(nowNanos, windowSize, minDurationNanos)) {
            sealWindow(nowNanos);
        }
    }

    void sealWindow(long nowNanos) {
        if (openWindow != null) {
            openWindow.seal(nowNanos);
            sealedWindows.addLast(openWindow);
            openWindow = null;
        }
    }

    @Nullable
    SampleWindow findWindow(long admissionNanos) {
        if (openWindow != null && openWindow.containsAdmission(admissionNanos)) {
            return openWindow;
        }
        for (SampleWindow window : sealedWindows) {
            if (window.containsAdmission(admissionNanos)) {
                return window;
            }
        }
        return null;
    }

    boolean isProbeResultPending() {
        return !sealedWindows.isEmpty() && sealedWindows.getLast().isProbe();
    }

    /** Removes and returns the oldest sealed window, if it is complete or the queue is over its bound. */
    @Nullable
    SampleWindow pollCompleteWindow(long nowNanos) {
        boolean ready = !sealedWindows.isEmpty()
                && (sealedWindows.size() > Windows.MAX_SEALED_COUNT
                        || sealedWindows.getFirst().isComplete(nowNanos));
        return ready ? sealedWindows.removeFirst() : null;
    }
}
