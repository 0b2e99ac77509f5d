package io.sluice.internal.match;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/**
 * An IP address as 128 bits, ordered as an unsigned number. An IPv4 address is stored in its IPv4-mapped form,
 * {@code ::ffff:a.b.c.d}, so both notations are the same value.
 */
public record IpAddress(long highBits, long lowBits) implements Comparable<IpAddress> {
    static final int BIT_COUNT = 128;

    /** The length of the prefixes that precede an IPv4 address: {@code ::ffff:0:0/96} and {@code 64:ff9b::/96}. */
    static final int IPV4_PREFIX_LENGTH = 96;

    private static final long IPV4_MASK = 0xFFFF_FFFFL;
    private static final long MAPPED_LOW_BITS = 0xFFFFL << Integer.SIZE;
    private static final long NAT64_HIGH_BITS = 0x0064_FF9BL << Integer.SIZE;
    private static final int MAX_TEXT_LENGTH = 40;
    private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(ISO_8859_1);
    private static final byte[] NETWORK_SUFFIX = ":/64".getBytes(ISO_8859_1);

    /** Returns the IPv4 address in the low 32 bits of {@code bits}. */
    static IpAddress ofIpv4(long bits) {
        return new IpAddress(0, MAPPED_LOW_BITS | (bits & IPV4_MASK));
    }

    static IpAddress of(InetAddress address) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        return bytes.remaining() == Integer.BYTES
                ? ofIpv4(bytes.getInt())
                : new IpAddress(bytes.getLong(), bytes.getLong());
    }

    boolean isIpv4() {
        return highBits == 0 && (lowBits & ~IPV4_MASK) == MAPPED_LOW_BITS;
    }

    /** Returns whether this is an IPv4 address, or its NAT64 translation in {@code 64:ff9b::/96}. */
    public boolean representsIpv4() {
        return isIpv4() || (highBits == NAT64_HIGH_BITS && (lowBits & ~IPV4_MASK) == 0);
    }

    /** Returns the IPv4 address that this address {@linkplain #representsIpv4 represents}. */
    public IpAddress toIpv4() {
        return ofIpv4(lowBits);
    }

    long getIpv4Bits() {
        return lowBits & IPV4_MASK;
    }

    /** Returns the first address of the block that has the leading {@code prefixLength} of these 128 bits. */
    IpAddress clearHostBits(int prefixLength) {
        return new IpAddress(
                highBits & ~computeHostMask(prefixLength), lowBits & ~computeHostMask(prefixLength - Long.SIZE));
    }

    /** Returns the last address of the block that has the leading {@code prefixLength} of these 128 bits. */
    IpAddress setHostBits(int prefixLength) {
        return new IpAddress(
                highBits | computeHostMask(prefixLength), lowBits | computeHostMask(prefixLength - Long.SIZE));
    }

    public InetAddress toInetAddress() {
        try {
            return InetAddress.getByAddress(ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(highBits)
                    .putLong(lowBits)
                    .array());
        } catch (UnknownHostException e) {
            throw new IllegalStateException("InetAddress rejected the 16 bytes of " + this, e);
        }
    }

    /** Returns the /64 network of an IPv6 address with all four groups, such as {@code 2001:db8:0:0::/64}. */
    public String formatNetwork() {
        byte[] text = new byte[MAX_TEXT_LENGTH];
        int length = writeGroups(highBits, text, 0);
        System.arraycopy(NETWORK_SUFFIX, 0, text, length, NETWORK_SUFFIX.length);
        return new String(text, 0, length + NETWORK_SUFFIX.length, ISO_8859_1);
    }

    @Override
    public int compareTo(IpAddress other) {
        return highBits != other.highBits
                ? Long.compareUnsigned(highBits, other.highBits)
                : Long.compareUnsigned(lowBits, other.lowBits);
    }

    /** Returns the same text as {@link InetAddress#getHostAddress}. */
    @Override
    public String toString() {
        if (isIpv4()) {
            int bits = (int) lowBits;
            return (bits >>> 24) + "." + (bits >>> 16 & 0xFF) + "." + (bits >>> 8 & 0xFF) + "." + (bits & 0xFF);
        }
        byte[] text = new byte[MAX_TEXT_LENGTH];
        int length = writeGroups(lowBits, text, writeGroups(highBits, text, 0));
        return new String(text, 0, length - 1, ISO_8859_1);
    }

    /** Writes four groups without leading zeros, each followed by a colon, and returns the index after them. */
    private static int writeGroups(long bits, byte[] text, int startIndex) {
        int index = startIndex;
        for (int shift = Long.SIZE - Character.SIZE; shift >= 0; shift -= Character.SIZE) {
            int group = (char) (bits >>> shift);
            if (group > 0xFFF) {
                text[index++] = HEX_DIGITS[group >>> 12];
            }
            if (group > 0xFF) {
                text[index++] = HEX_DIGITS[group >>> 8 & 0xF];
            }
            if (group > 0xF) {
                text[index++] = HEX_DIGITS[group >>> 4 & 0xF];
            }
            text[index++] = HEX_DIGITS[group & 0xF];
            text[index++] = ':';
        }
        return index;
    }

    /** Returns the bits of one {@code long} after its leading {@code prefixLength}, which may be out of range. */
    private static long computeHostMask(int prefixLength) {
        return prefixLength >= Long.SIZE ? 0 : -1L >>> Math.max(0, prefixLength);
    }
}
