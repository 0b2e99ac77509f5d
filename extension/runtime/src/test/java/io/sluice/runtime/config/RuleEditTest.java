package io.sluice.runtime.config;

import static io.sluice.runtime.config.ApplicationFixture.awaitAssertion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.fail;

import io.sluice.InvalidRulesException;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RuleEditTest {
    @RegisterExtension
    final ApplicationFixture application = new ApplicationFixture();

    private final MutableConfigSource source =
            new MutableConfigSource("central", 200, "sluice.rule.a.rate=5/h", "sluice.rule.a.concurrency=3");
    private RuleManager ruleManager;

    private static RuleEdit createReplacement(String ruleId, Map<String, String> properties) {
        return new RuleEdit(ruleId, properties, true, "console");
    }

    private static RuleEdit createPatch(String ruleId, Map<String, String> properties) {
        return new RuleEdit(ruleId, properties, false, "console");
    }

    @BeforeEach
    void startApplication() {
        ruleManager = application.start(source);
    }

    @Test
    void restoreEdits_replacementAddedThenDeleted_restoresRuleAndKeepsUsage() {
        assertThat(application.countAdmitted("a", 10)).isEqualTo(5);

        ruleManager.restoreEdits(List.of(createReplacement("a", Map.of("rate", "7/h"))), List.of());
        assertThat(application.getProperties("a")).containsOnly(entry("rate", "7/h"));
        assertThat(application.countAdmitted("a", 10)).isEqualTo(2);
        assertThat(ruleManager.getSluice().rules().getOrigin("sluice.rule.a.rate"))
                .isEqualTo("console");
        assertThat(ruleManager.getConfiguredRules().keysOf("a")).containsEntry("rate", "5/h");

        ruleManager.restoreEdits(List.of(), List.of());
        assertThat(application.getProperties("a")).containsOnly(entry("rate", "5/h"), entry("concurrency", "3"));
    }

    @Test
    void restoreEdits_emptyReplacement_removesRule() {
        ruleManager.restoreEdits(List.of(createReplacement("a", Map.of())), List.of());

        assertThat(ruleManager.getSluice().rules().getAll()).isEmpty();
    }

    @Test
    void reload_withPatch_updatesOtherProperties() {
        ruleManager.restoreEdits(List.of(createPatch("a", Map.of("rate", "7/h"))), List.of());

        source.setProperties("sluice.rule.a.rate=6/h", "sluice.rule.a.concurrency=4");

        awaitAssertion(() -> assertThat(application.getProperties("a"))
                .containsOnly(entry("rate", "7/h"), entry("concurrency", "4")));
    }

    @Test
    void restoreEdits_someInvalid_quarantinesThoseAndAppliesOthers() {
        ruleManager.restoreEdits(
                List.of(
                        createReplacement("b", Map.of("rate", "1/s")),
                        createReplacement("missing", Map.of("rate", "1/s")),
                        createReplacement("c", Map.of("rate", "1/s")),
                        createReplacement("A", Map.of("rate", "1/s")),
                        createReplacement("d", Map.of("rate", "1/s"))),
                List.of());

        assertThat(ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("missing", "A");
        assertThat(ruleManager.getSluice().rules().getAll())
                .extracting(rule -> rule.id())
                .containsExactly("a", "b", "c", "d");
    }

    @Test
    void reload_invalidatesEdit_quarantinesItUntilValidAgain() {
        ruleManager.restoreEdits(List.of(createPatch("a", Map.of("burst", "9"))), List.of());

        source.setProperties("sluice.rule.a.concurrency=4");
        awaitAssertion(
                () -> assertThat(ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("a"));
        assertThat(application.getProperties("a")).containsOnly(entry("concurrency", "4"));

        source.setProperties("sluice.rule.a.rate=6/h");
        awaitAssertion(
                () -> assertThat(ruleManager.getStatus().quarantinedEdits()).isEmpty());
        assertThat(application.getProperties("a")).containsEntry("burst", "9");
    }

    @Test
    void commitEdits_invalidEdit_reportsAllErrorsWithoutStoring() {
        List<RuleEdit> edits =
                List.of(createReplacement("b", Map.of("resource", "missing", "rate", "1/s", "concurrency", "many")));

        assertThat(ruleManager.validateEdits(edits))
                .extracting(ValidationError::property)
                .containsExactlyInAnyOrder("sluice.rule.b.resource", "sluice.rule.b.concurrency");
        assertThatThrownBy(() -> ruleManager.commitEdits(edits, List.of(), () -> fail("stored")))
                .isInstanceOf(InvalidRulesException.class);
    }

    @Test
    void commitEdits_storeThrows_changesNothing() {
        assertThatThrownBy(() -> ruleManager.commitEdits(
                        List.of(createReplacement("a", Map.of("rate", "7/h"))), List.of(), () -> {
                            throw new IllegalStateException("disk full");
                        }))
                .hasMessage("disk full");

        assertThat(application.getProperties("a")).containsEntry("rate", "5/h");
    }

    @Test
    void commitEdits_withQuarantinedEditAndInvalidConfig_succeeds() {
        RuleEdit invalidEdit = createReplacement("missing", Map.of("rate", "1/s"));
        ruleManager.restoreEdits(List.of(invalidEdit), List.of());
        source.setProperties("sluice.rule.a.rate=invalid");
        awaitAssertion(() -> assertThat(ruleManager.getStatus().errors()).isNotEmpty());

        ruleManager.commitEdits(List.of(invalidEdit, createPatch("a", Map.of("rate", "7/h"))), List.of(), () -> {});

        assertThat(application.getProperties("a")).containsEntry("rate", "7/h");
        assertThat(ruleManager.getStatus().errors()).isNotEmpty();
    }

    @Test
    void restoreEdits_validatorThrowsOnce_appliesEditOnNextCall() {
        List<RuleEdit> edits = List.of(createPatch("a", Map.of("rate", "7/h")));
        application.failNextValidation();
        assertThatThrownBy(() -> ruleManager.restoreEdits(edits, edits)).isInstanceOf(IllegalStateException.class);

        ruleManager.restoreEdits(edits, edits);

        assertThat(application.getProperties("a")).containsEntry("rate", "7/h");
    }

    @Test
    void validateEdits_validOnlyWithQuarantinedEdit_returnsError() {
        // Each edit lacks the property that the other one sets.
        RuleEdit quarantinedEdit = createPatch("b", Map.of("resource", "missing", "rate", "1/s"));
        RuleEdit newEdit = createPatch("b", Map.of("resource", "b", "burst", "9"));
        ruleManager.restoreEdits(List.of(quarantinedEdit), List.of());

        assertThat(ruleManager.validateEdits(List.of(quarantinedEdit, newEdit)))
                .extracting(ValidationError::property)
                .contains("sluice.rule.b.burst");
    }

    @Test
    void validateEdits_conflictWithOverride_returnsError() {
        ruleManager.getSluice().override("a", Map.of("burst", "9"));

        assertThat(ruleManager.validateEdits(List.of(createReplacement("a", Map.of("concurrency", "1")))))
                .extracting(ValidationError::property)
                .containsExactly("sluice.rule.a.burst");
    }

    @Test
    void validateEdits_errorMaskedByOverride_returnsError() {
        ruleManager.getSluice().override("a", Map.of("rate", "9/h"));

        assertThat(ruleManager.validateEdits(List.of(createPatch("a", Map.of("rate", "invalid")))))
                .hasSize(1);
    }

    @Test
    void restoreEdits_conflictWithOverride_quarantinesEditUntilRevert() {
        ruleManager.getSluice().override("a", Map.of("burst", "9"));

        ruleManager.restoreEdits(
                List.of(
                        createReplacement("a", Map.of("concurrency", "1")),
                        createReplacement("b", Map.of("rate", "1/s"))),
                List.of());

        assertThat(ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("a");
        assertThat(application.getProperties("b")).isNotEmpty();

        ruleManager.getSluice().revert("a");
        awaitAssertion(() -> assertThat(application.getProperties("a")).containsOnly(entry("concurrency", "1")));
    }

    @Test
    void restoreEditsOverOverrides_newEdit_revertsOnlyAffectedProperties() {
        ruleManager.getSluice().override("a", Map.of("rate", "9/h", "concurrency", "1"));
        List<RuleEdit> edits = List.of(createPatch("a", Map.of("rate", "7/h")));

        assertThat(ruleManager.restoreEdits(edits, edits))
                .containsExactly(new SupersededOverride("a", Set.of("rate"), null));
        assertThat(application.getProperties("a")).containsOnly(entry("rate", "7/h"), entry("concurrency", "1"));
    }

    @Test
    void restoreEditsOverOverrides_quarantinedEdit_keepsOverride() {
        ruleManager.getSluice().override("a", Map.of("rate", "9/h"));
        List<RuleEdit> edits = List.of(createPatch("a", Map.of("rate", "invalid")));

        assertThat(ruleManager.restoreEdits(edits, edits)).isEmpty();
        assertThat(application.getProperties("a")).containsEntry("rate", "9/h");
    }

    @Test
    void restoreEditsOverOverrides_remainingOverrideNeedsProperty_reportsFailure() {
        ruleManager.getSluice().override("a", Map.of("rate", "9/h", "burst", "9"));

        List<RuleEdit> edits = List.of(createPatch("a", Map.of("rate", "")));

        assertThat(ruleManager.restoreEdits(edits, edits))
                .singleElement()
                .satisfies(result -> assertThat(result.failure()).hasMessageContaining("sluice.rule.a.burst"));
        assertThat(application.getProperties("a")).containsEntry("rate", "9/h");
    }
}
