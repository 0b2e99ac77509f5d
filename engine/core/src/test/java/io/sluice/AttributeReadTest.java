package io.sluice;

import static io.sluice.model.Calls.assertRejection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class AttributeReadTest {
    private static final Call CALL_WITH_THROWING_BEAN = attribute -> {
        if (attribute.startsWith("bean:")) {
            throw new IllegalStateException("Cannot resolve " + attribute + ": backend is unavailable");
        }
        return "mallory";
    };

    @Test
    void attribute_ruleRemoved_isNoLongerRead() {
        try (EngineFixture fixture = new EngineFixture("r.rate=10/s", "r.per=bean:tenant")) {
            assertThatThrownBy(() -> fixture.guard.tryEnter(CALL_WITH_THROWING_BEAN))
                    .isInstanceOf(IllegalStateException.class);
            fixture.loadRules("r.rate=10/s");
            assertThat(fixture.countAdmitted(CALL_WITH_THROWING_BEAN, 11)).isEqualTo(10);
        }
    }

    @Test
    void call_deniedOrManuallyRejected_readsNoAttributesOfOtherRules() {
        try (EngineFixture fixture = new EngineFixture(
                "r.rate=10/s", "r.when=bean:plan is free", "z.resource=r", "z.deny=principal is mal*")) {
            assertThat(assertRejection(fixture.guard.tryEnter(CALL_WITH_THROWING_BEAN))
                            .reason())
                    .isEqualTo(Reason.DENIED);
            fixture.loadRules("r.rate=10/s", "r.when=bean:plan is free", "z.resource=r", "z.refuse=100%");
            assertThat(assertRejection(fixture.guard.tryEnter(CALL_WITH_THROWING_BEAN))
                            .reason())
                    .isEqualTo(Reason.MANUAL);
        }
    }
}
