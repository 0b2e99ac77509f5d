package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.rule.Rule;
import java.util.HexFormat;

/** A member of a {@link VirtualCluster} that runs the unchanged scripts of version 0.1.0, for a rule without keys. */
final class LegacyNode {
    private final VirtualCluster cluster;
    private final Rule rule;

    /** Joins {@code cluster}, and stays a member until {@link #leaveCluster}. */
    LegacyNode(VirtualCluster cluster, String properties) {
        this.cluster = cluster;
        this.rule = cluster.parseRule(properties).findRule("r");
        sendHeartbeat(3_600_000);
    }

    void leaveCluster() {
        sendHeartbeat(0);
    }

    private void sendHeartbeat(long memberTtlMillis) {
        String arguments = """
                local prefix = ARGV[1] .. ':'
                local KEYS = { prefix .. 'nodes', prefix .. 'shares', prefix .. 'figures', prefix .. 'edits',
                  prefix .. 'pardon', prefix .. 'roll-call' }
                local ARGV = { '1 legacy-0123456789ab', '%d', '', '5000', '0', '1500' }
                """.formatted(memberTtlMillis);
        assertThat(runScript(arguments + LuaScript.readSource("virtual-clock.lua", "0.1.0/heartbeat.lua")))
                .doesNotContain("ERR");
    }

    /** Makes {@code callCount} calls. The encoding of a rule is the same as in version 0.1.0. */
    int countAdmitted(int callCount) {
        String arguments = """
                local prefix, KEYS, ARGV = ARGV[1], {}, {}
                local rule = string.gsub('%s', '..', function(hex) return string.char(tonumber(hex, 16)) end)
                for i = 1, %d do
                  KEYS[i], ARGV[3 * i - 2] = prefix .. ':rule:r', struct.pack('<ddss', 1, 5000, 'legacy', '')
                  ARGV[3 * i - 1], ARGV[3 * i] = rule, struct.pack('<BBBddddddddd', 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0)
                end
                """.formatted(HexFormat.of().formatHex(ScriptCodec.encodeRule(rule)), callCount);
        String script = LuaScript.readSource(
                "virtual-clock.lua", "0.1.0/algorithms.lua", "0.1.0/warm-up.lua", "0.1.0/budget.lua", "0.1.0/take.lua");
        return Integer.parseInt(runScript(arguments + """
                local admittedCount = 0
                for _, reply in ipairs((function() %s end)()) do admittedCount = admittedCount + reply:byte(2) end
                return admittedCount
                """.formatted(script)));
    }

    void resetKey() {
        String arguments = "local KEYS, ARGV = { ARGV[1] .. ':rule:r', ARGV[1] .. ':pardon' }, { 5000 }\n";
        assertThat(runScript(arguments + LuaScript.readSource("clock.lua", "0.1.0/pardon.lua")))
                .isEmpty();
    }

    private String runScript(String source) {
        String setClock = "redis.call('SET', ARGV[1], '" + cluster.getNowMicros() + "')\n";
        return VirtualClockBackend.getServer().runCli("eval", setClock + source, "0", cluster.getKeyPrefix());
    }
}
