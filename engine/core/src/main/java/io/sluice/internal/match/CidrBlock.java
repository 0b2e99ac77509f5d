package io.sluice.internal.match;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One CIDR block. An address without a prefix length is a block of one address.
 *
 * @param prefixLength in the 128 bits of {@link IpAddress}, so 96 more than the written length of an IPv4 block
 * @param text the block as it was written, in lower case
 */
public record CidrBlock(IpAddress firstAddress, int prefixLength, String text) {
    private static final Pattern CIDR_NOTATION =
            Pattern.compile("(\\d++(\\.\\d++){3}|[\\p{XDigit}.]*+:[\\p{XDigit}.]*+:[\\p{XDigit}:.]*+)/\\d*+");
    private static final Pattern PREFIX_LENGTH = Pattern.compile("\\d{1,3}");

    /** Returns whether {@code text} has the form {@code address/length}, even if its numbers are out of range. */
    public static boolean isCidrNotation(String text) {
        return CIDR_NOTATION.matcher(text).matches();
    }

    /**
     * Parses an address with an optional prefix length. Returns null if {@code text} is invalid.
     *
     * <p>A proper subset of {@code 64:ff9b::/96} is the IPv4 block that it translates. That prefix itself stays an IPv6
     * block, because it selects the clients of a NAT64 gateway and not every IPv4 address.
     */
    public static @Nullable CidrBlock tryParse(String text) {
        int slashIndex = text.indexOf('/');
        IpAddress address = IpAddressParser.parse(slashIndex < 0 ? text : text.substring(0, slashIndex));
        if (address == null) {
            return null;
        }
        int prefixLength = IpAddress.BIT_COUNT;
        if (slashIndex >= 0) {
            String digits = text.substring(slashIndex + 1);
            if (!PREFIX_LENGTH.matcher(digits).matches()) {
                return null;
            }
            prefixLength = Integer.parseInt(digits) + (text.contains(":") ? 0 : IpAddress.IPV4_PREFIX_LENGTH);
        }
        if (prefixLength > IpAddress.BIT_COUNT || (address.isIpv4() && prefixLength < IpAddress.IPV4_PREFIX_LENGTH)) {
            return null;
        }
        if (address.representsIpv4() && prefixLength > IpAddress.IPV4_PREFIX_LENGTH) {
            address = address.toIpv4();
        }
        return new CidrBlock(address.clearHostBits(prefixLength), prefixLength, text.toLowerCase(Locale.ROOT));
    }

    IpAddress computeLastAddress() {
        return firstAddress.setHostBits(prefixLength);
    }
}
