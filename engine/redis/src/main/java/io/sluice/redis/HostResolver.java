package io.sluice.redis;

import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.SocketAddressResolver;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * Resolves the hosts of the URI with the JVM's resolver, and selects the name that TLS verifies for each address.
 *
 * <p>The certificate of a configured host must have its name. Redis Cluster and Redis Sentinel report other servers by
 * IP address, and the certificate of such a server must have that address or a configured name.
 */
final class HostResolver extends SocketAddressResolver {
    /** Matches {@code ip:port@bus-port,host-name} in the reply to {@code CLUSTER NODES}. */
    private static final Pattern NAMED_CLUSTER_NODE = Pattern.compile(" (\\S+):\\d+@\\d+,([^,\\s]+)");

    private final List<InetSocketAddress> configuredHosts;
    private volatile Map<String, String> ipByAnnouncedName = Map.of();

    /** Each address retains the name that it was resolved from. */
    private volatile List<InetSocketAddress> configuredAddresses = List.of();

    HostResolver(List<InetSocketAddress> configuredHosts) {
        this.configuredHosts = configuredHosts;
    }

    /** Returns all current addresses of the configured hosts. It blocks, and throws if no host has an address. */
    List<InetSocketAddress> resolveConfiguredHosts() {
        List<InetSocketAddress> addresses = new ArrayList<>();
        UnknownHostException failure = null;
        for (InetSocketAddress host : configuredHosts) {
            try {
                for (InetAddress address : InetAddress.getAllByName(host.getHostString())) {
                    addresses.add(new InetSocketAddress(address, host.getPort()));
                }
            } catch (UnknownHostException e) {
                failure = e;
            }
        }
        if (addresses.isEmpty()) {
            throw new RedisConnectionException("no host has an address", failure);
        }
        configuredAddresses = addresses;
        return addresses;
    }

    /** Records the IP address of each node with a host name. Lettuce uses only the name, which may not resolve here. */
    void recordClusterNodes(String clusterNodesReply) {
        ipByAnnouncedName = NAMED_CLUSTER_NODE
                .matcher(clusterNodesReply)
                .results()
                .collect(Collectors.toMap(match -> match.group(2), match -> match.group(1), (firstIp, _) -> firstIp));
    }

    @Override
    public SocketAddress resolve(RedisURI uri) {
        InetSocketAddress address = new InetSocketAddress(uri.getHost(), uri.getPort());
        if (address.isUnresolved() && ipByAnnouncedName.get(uri.getHost()) instanceof String ip) {
            return new InetSocketAddress(ip, uri.getPort());
        }
        List<InetSocketAddress> addresses = configuredAddresses;
        int index = RedisUri.isIpLiteral(uri.getHost()) ? addresses.indexOf(address) : -1;
        return index < 0 ? address : addresses.get(index);
    }

    /**
     * Requests a configured name from a server that is known only by its IP address, preferably a name of that address.
     * The JDK accepts a certificate for either the requested server name or the peer host.
     */
    void setTlsServerName(Channel channel) {
        SslHandler handler = channel.pipeline().get(SslHandler.class);
        if (handler == null || !RedisUri.isIpLiteral(handler.engine().getPeerHost())) {
            return;
        }
        SSLEngine engine = handler.engine();
        InetAddress peerAddress = InetAddress.ofLiteral(engine.getPeerHost());
        List<InetSocketAddress> candidates = new ArrayList<>(configuredAddresses);
        candidates.removeIf(address -> !address.getAddress().equals(peerAddress));
        candidates.addAll(configuredHosts);
        for (InetSocketAddress candidate : candidates) {
            if (!RedisUri.isIpLiteral(candidate.getHostString())) {
                try {
                    SSLParameters parameters = engine.getSSLParameters();
                    parameters.setServerNames(
                            List.of(new SNIHostName(candidate.getHostString().replaceFirst("\\.$", ""))));
                    engine.setSSLParameters(parameters);
                    return;
                } catch (IllegalArgumentException _) {
                    // A name with an underscore is not valid in a certificate.
                }
            }
        }
    }
}
