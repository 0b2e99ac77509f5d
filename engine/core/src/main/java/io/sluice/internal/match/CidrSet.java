package io.sluice.internal.match;

import io.sluice.rule.AddressSet;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of CIDR blocks, stored as sorted, disjoint address ranges so that a lookup is one binary search. */
public final class CidrSet implements AddressSet {
    private final List<String> blockTexts;
    // The inclusive bounds of the ranges: a first address at each even index, and its last address at the next.
    private final long[] ipv4Bounds;
    private final IpAddress[] ipv6Bounds;

    /** Creates the union of {@code blocks}, which may overlap. */
    public CidrSet(List<CidrBlock> blocks) {
        blockTexts = blocks.stream().map(CidrBlock::text).toList();
        ipv4Bounds = Arrays.stream(computeBounds(blocks, true))
                .mapToLong(IpAddress::getIpv4Bits)
                .toArray();
        ipv6Bounds = computeBounds(blocks, false);
    }

    @Override
    public boolean contains(InetAddress address) {
        return containsAddress(IpAddress.of(address));
    }

    /** Returns whether {@code text} is an address in this set. It allocates nothing for a plain IPv4 address. */
    boolean containsLiteral(String text) {
        long ipv4Bits = IpAddressParser.parseIpv4Bits(text);
        return ipv4Bits != IpAddressParser.NOT_IPV4
                ? isInRange(Arrays.binarySearch(ipv4Bounds, ipv4Bits))
                : IpAddressParser.parse(text) instanceof IpAddress address && containsAddress(address);
    }

    private boolean containsAddress(IpAddress address) {
        return (address.representsIpv4() && isInRange(Arrays.binarySearch(ipv4Bounds, address.getIpv4Bits())))
                || (!address.isIpv4() && isInRange(Arrays.binarySearch(ipv6Bounds, address)));
    }

    /** An address is in a range if it equals a bound, or if its insertion point is odd. */
    private static boolean isInRange(int searchResult) {
        return searchResult >= 0 || (-searchResult - 1) % 2 == 1;
    }

    /**
     * Returns the bounds of the blocks of one address family. Two CIDR blocks are either nested or disjoint, so when
     * they are visited from the shortest prefix, a block that starts inside an earlier one is redundant.
     */
    private static IpAddress[] computeBounds(List<CidrBlock> blocks, boolean ipv4) {
        var ranges = new TreeMap<IpAddress, IpAddress>();
        for (CidrBlock block : blocks.stream()
                .sorted(Comparator.comparingInt(CidrBlock::prefixLength))
                .toList()) {
            IpAddress firstAddress = block.firstAddress();
            var precedingRange = ranges.floorEntry(firstAddress);
            if (firstAddress.isIpv4() == ipv4
                    && (precedingRange == null || firstAddress.compareTo(precedingRange.getValue()) > 0)) {
                ranges.put(firstAddress, block.computeLastAddress());
            }
        }
        return ranges.entrySet().stream()
                .flatMap(range -> List.of(range.getKey(), range.getValue()).stream())
                .toArray(IpAddress[]::new);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CidrSet that
                && Arrays.equals(ipv4Bounds, that.ipv4Bounds)
                && Arrays.equals(ipv6Bounds, that.ipv6Bounds);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(ipv4Bounds) + Arrays.hashCode(ipv6Bounds);
    }

    @Override
    public String toString() {
        return blockTexts.toString();
    }
}
