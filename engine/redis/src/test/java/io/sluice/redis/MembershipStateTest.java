package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.TestRules;
import io.sluice.spi.NodeShare;
import org.junit.jupiter.api.Test;

class MembershipStateTest {
    @Test
    void knownTotalWeight_memberExpired_includesItUntilItsSlotsExpire() {
        var config = TestRules.parseRules("sluice.cluster.uri=redis://127.0.0.1", "sluice.cluster.name=shop")
                .getGlobalConfig()
                .cluster();
        MembershipState membership = new MembershipState(config, null, () -> {});
        membership.applyHeartbeat(0, 10_000, true, 2, new NodeShare(0, 1, 3), 0);

        membership.applyHeartbeat(0, 14_999, false, 1, new NodeShare(0, 1, 1), 0);
        assertThat(membership.getStatus().nodeCount()).isOne();
        assertThat(membership.getKnownTotalWeight()).isEqualTo(3);

        membership.applyHeartbeat(0, 15_000, false, 1, new NodeShare(0, 1, 1), 0);
        assertThat(membership.getKnownTotalWeight()).isOne();
    }
}
