package io.sluice.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Counts the calls of the application's validator. Each rule set is identified by its rate. */
class ValidationCountTest {
    @RegisterExtension
    final ApplicationFixture application = new ApplicationFixture();

    private final MutableConfigSource source = new MutableConfigSource("test", 200, "sluice.rule.a.rate=1/h");
    private RuleManager ruleManager;

    @BeforeEach
    void startApplication() {
        ruleManager = application.start(source);
    }

    @Test
    void start_thenIdlePolls_validatesOnce() {
        application.awaitRefresh();

        assertThat(drainValidatedRates()).containsExactly("1/h");
    }

    @Test
    void reload_validConfig_validatesOnce() {
        reloadConfig("sluice.rule.a.rate=2/h");

        assertThat(drainValidatedRates()).containsExactly("2/h");
        assertThat(application.getProperties("a")).containsEntry("rate", "2/h");
    }

    @Test
    void reload_invalidConfig_validatesOnce() {
        reloadConfig("sluice.rule.a.rate=2/h", "sluice.rule.missing.rate=1/s");

        assertThat(drainValidatedRates()).containsExactly("2/h");
        assertThat(ruleManager.getStatus().failedLoadCount()).isOne();
    }

    @Test
    void reload_withEditAndOverride_validatesEachLayerOnce() {
        ruleManager.restoreEdits(List.of(createRateEdit("a", "3/h")), List.of());
        ruleManager.getSluice().override("a", Map.of("rate", "4/h"));

        reloadConfig("sluice.rule.a.rate=2/h");

        assertThat(drainValidatedRates()).containsExactly("2/h", "3/h", "4/h");
    }

    @Test
    void commitEdits_withStoredEdit_validatesOnce() {
        RuleEdit storedEdit = createRateEdit("b", "9/h");
        ruleManager.restoreEdits(List.of(storedEdit), List.of());
        application.drainValidatedRuleSets();

        ruleManager.commitEdits(List.of(storedEdit, createRateEdit("a", "3/h")), List.of(), () -> {});

        assertThat(drainValidatedRates()).containsExactly("3/h");
    }

    @Test
    void overrideAndRevert_afterReload_areEachValidated() {
        reloadConfig("sluice.rule.a.rate=2/h");
        application.drainValidatedRuleSets();

        ruleManager.getSluice().override("a", Map.of("rate", "4/h"));
        ruleManager.getSluice().revert("a");

        assertThat(drainValidatedRates()).containsExactly("4/h", "2/h");
    }

    private void reloadConfig(String... lines) {
        application.drainValidatedRuleSets();
        source.setProperties(lines);
        application.awaitRefresh();
    }

    private List<String> drainValidatedRates() {
        return application.drainValidatedRuleSets().stream()
                .map(rules -> rules.keysOf("a").get("rate"))
                .toList();
    }

    private static RuleEdit createRateEdit(String ruleId, String rate) {
        return new RuleEdit(ruleId, Map.of("rate", rate), false, "console");
    }
}
