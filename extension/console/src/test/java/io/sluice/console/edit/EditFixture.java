package io.sluice.console.edit;

import io.sluice.console.RuleManagerFixture;
import io.sluice.runtime.config.RuleManager;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;

/** One node with a file repository, a manual clock and the configured rule {@code orders}. */
final class EditFixture implements AutoCloseable {
    static final Instant START_TIME = Instant.parse("2027-01-01T00:00:00Z");

    final RuleManager ruleManager;
    final EditService editService;
    private Instant now;

    EditFixture(Path editFile, Instant now) {
        this(editFile, now, Map.of());
    }

    EditFixture(Path editFile, Instant now, Map<String, String> additionalConfig) {
        this.now = now;
        Map<String, String> config = new HashMap<>(Map.of(
                "sluice.console.store", editFile.toString(),
                "sluice.rule.orders.rate", "100/s",
                "sluice.rule.orders.concurrency", "10"));
        config.putAll(additionalConfig);
        ruleManager = RuleManagerFixture.startRuleManager(config);
        InstantSource clock = () -> this.now;
        editService = new EditService(ruleManager, clock.withZone(ZoneOffset.UTC));
        editService.pollRepository();
    }

    void patchRule(String ruleId, Map<String, String> properties, Duration ttl) {
        editService.commitEdit(new EditRequest(Map.of(ruleId, properties), false, ttl, "a test"));
    }

    void replaceRule(String ruleId, Map<String, String> properties, Duration ttl) {
        editService.commitEdit(new EditRequest(Map.of(ruleId, properties), true, ttl, "a test"));
    }

    void advanceTime(Duration duration) {
        now = now.plus(duration);
        editService.pollRepository();
    }

    Map<String, String> getActiveProperties(String ruleId) {
        return ruleManager.getSluice().rules().keysOf(ruleId);
    }

    @Override
    public void close() {
        ruleManager.close();
    }
}
