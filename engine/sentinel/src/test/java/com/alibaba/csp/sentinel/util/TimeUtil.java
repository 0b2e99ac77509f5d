package com.alibaba.csp.sentinel.util;

import java.util.concurrent.atomic.AtomicLong;

/** Shadows Sentinel's class of this name on the class path, because Sentinel has no way to inject a clock. */
public final class TimeUtil {
    public static final AtomicLong MILLIS = new AtomicLong(1_800_000_000_000L);

    private TimeUtil() {}

    public static long currentTimeMillis() {
        return MILLIS.get();
    }
}
