package io.sluice.internal.match;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Parses IP address literals on the call path, in one pass and without exceptions. {@link InetAddress#ofLiteral} is
 * unsuitable: it accepts abbreviated forms such as {@code 7} and {@code 010.1}, and it fills in a stack trace for every
 * IPv6 address.
 */
public final class IpAddressParser {
    static final long NOT_IPV4 = -1;

    private static final int MAX_LENGTH = 100;
    private static final int MAX_IPV4_LENGTH = 15;
    private static final int GROUP_COUNT = 8;
    private static final int MAX_GROUP = 0xFFFF;

    /** The value of each ASCII hexadecimal digit, and -1 for other characters. */
    private static final byte[] HEX_VALUES = new byte[128];

    static {
        for (int c = 0; c < HEX_VALUES.length; c++) {
            HEX_VALUES[c] = (byte) Character.digit(c, 16);
        }
    }

    private IpAddressParser() {}

    /** Returns false if {@code text} has no colon or starts with an IPv4 octet, which takes constant time to detect. */
    public static boolean mayBeIpv6(String text) {
        boolean startsWithOctet = text.length() > 3
                && text.charAt(0) != ':'
                && (text.charAt(3) == '.' || text.charAt(2) == '.' || text.charAt(1) == '.');
        return !startsWithOctet && text.indexOf(':') >= 0;
    }

    /**
     * Returns the address, or null if {@code text} is not a complete IPv4 or IPv6 literal. Enclosing whitespace and
     * brackets, and a zone ID, are ignored. It never performs a DNS lookup.
     */
    public static @Nullable IpAddress parse(String text) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        // Most literals start and end with a digit, so they have no whitespace or brackets to remove.
        if (!text.isEmpty() && getHexValue(text.charAt(0)) >= 0 && getHexValue(text.charAt(text.length() - 1)) >= 0) {
            return parseLiteral(text);
        }
        String literal = text.strip();
        boolean bracketed = literal.startsWith("[") && literal.endsWith("]");
        return parseLiteral(bracketed ? literal.substring(1, literal.length() - 1) : literal);
    }

    private static @Nullable IpAddress parseLiteral(String literal) {
        long ipv4Bits = parseIpv4Bits(literal);
        return ipv4Bits != NOT_IPV4 ? IpAddress.ofIpv4(ipv4Bits) : parseIpv6(literal);
    }

    /** Returns the 32 bits of four decimal octets without leading zeros, or {@link #NOT_IPV4} for any other text. */
    static long parseIpv4Bits(String text) {
        return parseIpv4Bits(text, 0, text.length(), false);
    }

    private static long parseIpv4Bits(String text, int startIndex, int endIndex, boolean allowLeadingZeros) {
        if (endIndex - startIndex > MAX_IPV4_LENGTH) {
            return NOT_IPV4;
        }
        long bits = 0;
        int dotCount = 0;
        int octet = -1; // Negative until the octet's first digit.
        for (int i = startIndex; i < endIndex; i++) {
            char c = text.charAt(i);
            if (c == '.' && octet >= 0 && ++dotCount <= 3) {
                bits = bits << Byte.SIZE | octet;
                octet = -1;
            } else if (c >= '0' && c <= '9' && (octet != 0 || allowLeadingZeros)) {
                octet = 10 * Math.max(0, octet) + c - '0';
                if (octet > 0xFF) {
                    return NOT_IPV4;
                }
            } else {
                return NOT_IPV4;
            }
        }
        return dotCount == 3 && octet >= 0 ? bits << Byte.SIZE | octet : NOT_IPV4;
    }

    /** Accepts the same literals as {@link java.net.Inet6Address#ofLiteral}, which permits leading zeros. */
    private static @Nullable IpAddress parseIpv6(String text) {
        // The groups are shifted in from the right. At "::", those so far move to the head.
        long highBits = 0;
        long lowBits = 0;
        long headHighBits = 0;
        long headLowBits = 0;
        int groupCount = 0;
        int group = 0;
        boolean compressed = text.startsWith("::");
        int groupIndex = compressed ? 2 : 0;
        int index = groupIndex;
        for (; index < text.length(); index++) {
            char c = text.charAt(index);
            int digit = getHexValue(c);
            if (digit >= 0) {
                group = group << 4 | digit;
                if (group > MAX_GROUP) {
                    return null;
                }
                continue;
            }
            if (c != ':') {
                break;
            }
            if (index > groupIndex) {
                highBits = highBits << Character.SIZE | lowBits >>> (Long.SIZE - Character.SIZE);
                lowBits = lowBits << Character.SIZE | group;
                group = 0;
                groupCount++;
            } else if (compressed || groupCount == 0) {
                return null;
            } else {
                compressed = true;
                int shift = (GROUP_COUNT - groupCount) * Character.SIZE;
                headHighBits = shift >= Long.SIZE
                        ? lowBits << (shift - Long.SIZE)
                        : highBits << shift | lowBits >>> (Long.SIZE - shift);
                headLowBits = shift >= Long.SIZE ? 0 : lowBits << shift;
                highBits = 0;
                lowBits = 0;
            }
            groupIndex = index + 1;
        }
        // The literal ends with a group, an IPv4 address or "::", and then an optional zone ID.
        int endIndex = index == text.length() ? index : findZoneIndex(text);
        if (endIndex > groupIndex) {
            long value = endIndex == index ? group : parseIpv4Bits(text, groupIndex, endIndex, true);
            if (value == NOT_IPV4) {
                return null;
            }
            int bitCount = endIndex == index ? Character.SIZE : Integer.SIZE;
            highBits = highBits << bitCount | lowBits >>> (Long.SIZE - bitCount);
            lowBits = lowBits << bitCount | value;
            groupCount += bitCount / Character.SIZE;
        } else if (!text.startsWith("::", endIndex - 2)) {
            return null;
        }
        boolean complete = compressed ? groupCount < GROUP_COUNT : groupCount == GROUP_COUNT;
        return complete ? new IpAddress(headHighBits | highBits, headLowBits | lowBits) : null;
    }

    /** Returns the index of the percent sign of a valid zone ID, or the length of {@code text} if it has none. */
    private static int findZoneIndex(String text) {
        for (int i = text.length() - 1; i >= 0; i--) {
            char c = text.charAt(i);
            if (c == '%' && i < text.length() - 1) {
                return i;
            }
            if (c > 'z' || !(Character.isLetterOrDigit(c) || c == '_' || c == '.' || c == '-')) {
                break;
            }
        }
        return text.length();
    }

    private static int getHexValue(char c) {
        return c < HEX_VALUES.length ? HEX_VALUES[c] : -1;
    }
}
