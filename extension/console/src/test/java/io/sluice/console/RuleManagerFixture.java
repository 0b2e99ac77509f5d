package io.sluice.console;

import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.ApplicationConfig;
import io.sluice.runtime.config.ConfigSource;
import io.sluice.runtime.config.RuleManager;
import java.util.Map;

/** Starts rule managers without a container. */
public final class RuleManagerFixture {
    /** The only resource that the application does not have. A rule for it is invalid. */
    public static final String MISSING_RESOURCE = "gone";

    private RuleManagerFixture() {}

    public static RuleManager startRuleManager(Map<String, String> config) {
        return RuleManager.start(
                ApplicationConfig.of(RuleManagerFixture.class.getClassLoader(), ConfigSource.of("test", 100, config)),
                rules -> rules.getAll().stream()
                        .filter(rule -> rule.matchesResource(MISSING_RESOURCE))
                        .map(rule ->
                                new ValidationError("sluice.rule." + rule.id() + ".resource", "", "matches nothing"))
                        .toList());
    }
}
