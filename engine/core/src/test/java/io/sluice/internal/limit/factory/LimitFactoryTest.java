package io.sluice.internal.limit.factory;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.limit.CompletionListener;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.system.SystemSensors;
import io.sluice.model.TestRules;
import io.sluice.rule.Rule;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitFactoryTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # property,              watch, listens to completions, sheds load
            rate=5/s,                false, false, false
            concurrency=5,           false, false, false
            breaker.error-ratio=50%, false, true,  false
            concurrency=auto,        false, true,  true
            max-cpu=70%,             false, true,  true
            max-load=4,              false, true,  true
            max-latency=1s,          false, true,  true
            breaker.error-ratio=50%, true,  false, false
            max-cpu=70%,             true,  false, false
            """)
    void hasCapability_eachKindOfLimit_reportsTheEventsItNeeds(
            String property, boolean watch, boolean listensToCompletions, boolean shedsLoad) {
        Rule rule = TestRules.parseRules("r." + property).getAll().getFirst();
        LimitFactory factory =
                new LimitFactory(rule, rule.rateConfig(), rule.concurrency(), watch, new SystemSensors(() -> 0), 0);

        assertThat(factory.hasCapability(CompletionListener.class)).isEqualTo(listensToCompletions);
        assertThat(factory.hasCapability(LoadShedder.class)).isEqualTo(shedsLoad);
    }
}
