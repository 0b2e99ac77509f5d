package io.sluice.rule;

import java.net.InetAddress;

/**
 * An immutable set of IP addresses, written as CIDR blocks. An IPv6 block contains no IPv4 address, and an IPv4-mapped
 * IPv6 address is treated as its IPv4 address. A NAT64 address, in {@code 64:ff9b::/96}, is also in every block that
 * contains its IPv4 address. Two sets are equal if they consist of the same address ranges.
 */
public interface AddressSet {
    /** Returns whether one of the blocks contains {@code address}. */
    boolean contains(InetAddress address);
}
