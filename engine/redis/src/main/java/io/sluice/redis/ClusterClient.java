package io.sluice.redis;

import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.resource.ClientResources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lettuce's cluster client, changed to keep using the address at which a node has responded. The address that a node
 * announces can be unreachable, for example behind a port mapping.
 */
final class ClusterClient extends RedisClusterClient {
    private volatile List<RedisURI> refreshSources;

    ClusterClient(ClientResources resources, List<RedisURI> seeds) {
        super(resources, seeds);
        this.refreshSources = seeds;
    }

    @Override
    protected Iterable<RedisURI> getTopologyRefreshSource() {
        return refreshSources;
    }

    @Override
    protected Partitions determinePartitions(@Nullable Partitions current, Map<RedisURI, Partitions> topologyViews) {
        Partitions partitions = super.determinePartitions(current, topologyViews);
        for (Partitions view : topologyViews.values()) {
            for (RedisClusterNode responder : view) {
                // In its own view, a node has the address at which it was queried as an alias.
                if (responder.is(RedisClusterNode.NodeFlag.MYSELF)
                        && !responder.getAliases().isEmpty()
                        && partitions.getPartitionByNodeId(responder.getNodeId()) instanceof RedisClusterNode node) {
                    RedisURI queriedUri = responder.getAliases().getFirst();
                    node.addAlias(node.getUri());
                    node.setUri(RedisURI.create(queriedUri.getHost(), queriedUri.getPort()));
                }
            }
        }
        List<RedisURI> sources = new ArrayList<>();
        partitions.forEach(node -> sources.add(node.getUri()));
        if (!sources.isEmpty()) {
            refreshSources = sources;
        }
        return partitions;
    }
}
