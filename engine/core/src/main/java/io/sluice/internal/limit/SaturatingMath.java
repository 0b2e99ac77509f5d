package io.sluice.internal.limit;

import java.math.BigInteger;

/** Products of counts and durations, which overflow a {@code long} after hours of idle time or at very high rates. */
final class SaturatingMath {
    /** The saturation value: over 70 years in nanoseconds, and safe to add to a timestamp. */
    static final long MAX_RESULT = Long.MAX_VALUE / 4;

    private SaturatingMath() {}

    /** Returns {@code ⌊(a × b + addend) / divisor⌋}. The dividend must not be negative. */
    static long multiplyDivideFloor(long a, long b, long addend, long divisor) {
        long product = a * b;
        if (Math.multiplyHigh(a, b) == 0 && product >= 0 && product <= MAX_RESULT) {
            long dividend = product + addend;
            return dividend < divisor ? 0 : dividend / divisor;
        }
        return BigInteger.valueOf(a)
                .multiply(BigInteger.valueOf(b))
                .add(BigInteger.valueOf(addend))
                .divide(BigInteger.valueOf(divisor))
                .min(BigInteger.valueOf(MAX_RESULT))
                .longValue();
    }

    /** Returns {@code ⌈(a × b + addend) / divisor⌉}. */
    static long multiplyDivideCeil(long a, long b, long addend, long divisor) {
        return multiplyDivideFloor(a, b, addend + divisor - 1, divisor);
    }

    /** Returns {@code a × b}. */
    static long multiply(long a, long b) {
        return multiplyDivideFloor(a, b, 0, 1);
    }
}
