package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManyConditionsTest {
    private static final int RULE_COUNT = 10;
    private static final int COMBINATION_COUNT = 1 << RULE_COUNT;

    @Test
    void conditionalRules_everyCombination_consumesOnlyFromMatchingRules() {
        String[] properties = IntStream.range(0, RULE_COUNT)
                .boxed()
                .flatMap(i -> Stream.of("resource=r", "rate=" + COMBINATION_COUNT + "/h", "when=query:" + i + " is yes")
                        .map(property -> "r" + i + "." + property))
                .toArray(String[]::new);
        try (EngineFixture fixture = new EngineFixture(properties)) {
            // Each rule matches half of the combinations, so two calls for each combination exhaust it.
            for (int combination = 0; combination < COMBINATION_COUNT; combination++) {
                assertThat(fixture.countAdmitted(createMatchingCall(combination), 2))
                        .isEqualTo(2);
            }
            for (int combination = 1; combination < COMBINATION_COUNT; combination++) {
                assertThat(fixture.countAdmitted(createMatchingCall(combination), 1))
                        .isZero();
            }
            assertThat(fixture.guard.stats().admitted()).isEqualTo(2 * COMBINATION_COUNT);
            assertThat(fixture.guard.stats().inFlight()).isZero();
        }
    }

    private static Call createMatchingCall(int combination) {
        return attribute ->
                (combination >> Integer.parseInt(attribute.substring("query:".length())) & 1) == 1 ? "yes" : null;
    }
}
