package io.sluice.rule;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The properties outside {@code sluice.rule.}, with defaults applied.
 *
 * @param refreshInterval {@code sluice.refresh}
 * @param callerAttribute {@code sluice.caller}; null if unset, in which case an application uses {@code principal}
 * @param trustedProxies null if unset; an empty set for {@code none}
 * @param cluster null unless {@code sluice.cluster.uri} is set
 */
public record GlobalConfig(
        boolean enabled,
        List<ResourcePattern> resources,
        List<String> files,
        Duration refreshInterval,
        Duration requestLease,
        @Nullable Attribute callerAttribute,
        @Nullable AddressSet trustedProxies,
        @Nullable Cluster cluster,
        Console console) {

    /**
     * The {@code sluice.cluster.*} properties.
     *
     * @param nodeCount {@code sluice.cluster.nodes}; 0 if unset
     */
    public record Cluster(String uri, String name, Duration timeout, int nodeCount, int weight) {
        /** Omits {@code uri}, which may contain a password. */
        @Override
        public String toString() {
            return "Cluster[" + name + "]";
        }
    }

    /**
     * The {@code sluice.console.*} properties; each is null if unset.
     *
     * @param editRepository {@code sluice.console.store}
     */
    public record Console(
            @Nullable String token,
            @Nullable String role,
            @Nullable String editRepository) {
        /** Omits {@code token}, which is a secret. */
        @Override
        public String toString() {
            return "Console[role=" + role + ", editRepository=" + editRepository + "]";
        }
    }
}
