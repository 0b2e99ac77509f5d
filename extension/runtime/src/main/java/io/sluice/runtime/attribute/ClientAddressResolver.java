package io.sluice.runtime.attribute;

import io.sluice.internal.match.IpAddress;
import io.sluice.internal.match.IpAddressParser;
import io.sluice.rule.AddressSet;
import io.sluice.runtime.context.RequestView;
import org.jspecify.annotations.Nullable;

/**
 * Computes the {@code ip} attribute: the rightmost hop that is not a trusted proxy. The client controls all hops to the
 * left of that one.
 */
final class ClientAddressResolver {
    private ClientAddressResolver() {}

    /** Returns the client's address, or null if the peer address is unknown or malformed. */
    static @Nullable String resolveAddress(RequestView request, @Nullable AddressSet trustedProxies) {
        String peerText = request.getPeerAddress();
        IpAddress peer = peerText == null ? null : parseHop(peerText);
        if (peer == null) {
            return null;
        }
        IpAddress client = trustedProxies != null && trustedProxies.contains(peer.toInetAddress())
                ? findForwardedClient(peer, request, trustedProxies)
                : peer;
        return client.toString();
    }

    private static IpAddress findForwardedClient(IpAddress peer, RequestView request, AddressSet trustedProxies) {
        IpAddress lastTrustedHop = peer;
        for (String header : request.getHeaderValues("X-Forwarded-For").reversed()) {
            for (int endIndex = header.length(), commaIndex; endIndex > 0; endIndex = commaIndex) {
                commaIndex = header.lastIndexOf(',', endIndex - 1);
                String hopText = header.substring(commaIndex + 1, endIndex).strip();
                if (hopText.isEmpty()) {
                    continue;
                }
                IpAddress hop = parseHop(hopText);
                if (hop == null) {
                    // No hop to the left of a malformed hop can be trusted.
                    return lastTrustedHop;
                }
                if (!trustedProxies.contains(hop.toInetAddress())) {
                    return hop;
                }
                lastTrustedHop = hop;
            }
        }
        return lastTrustedHop;
    }

    /** Parses an address. Some proxies append the client's port, which does not identify the client and is dropped. */
    private static @Nullable IpAddress parseHop(String hop) {
        int colonIndex = hop.lastIndexOf(':');
        boolean hasPort = colonIndex > 0 && (hop.charAt(colonIndex - 1) == ']' || colonIndex == hop.indexOf(':'));
        return IpAddressParser.parse(hasPort ? hop.substring(0, colonIndex) : hop);
    }
}
