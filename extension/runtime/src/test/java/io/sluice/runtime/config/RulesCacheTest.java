package io.sluice.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Rules;
import io.sluice.Sluice;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RulesCacheTest {
    @AutoClose
    private final Sluice sluice = Sluice.builder()
            .rules(Rules.parse(Map.of("sluice.rule.a.rate", "1/s")))
            .build();

    private final RulesCache<Map<String, String>> cache =
            new RulesCache<>(sluice, rules -> new HashMap<>(rules.keysOf("a")));

    @Test
    void get_rulesUnchanged_returnsSameInstance() {
        Map<String, String> firstValue = cache.get();

        assertThat(cache.get()).isSameAs(firstValue);
    }

    @Test
    void get_afterLoadOverrideAndRevert_recomputesEachTime() {
        sluice.load(Rules.parse(Map.of("sluice.rule.a.rate", "2/s")));
        assertThat(cache.get()).containsEntry("rate", "2/s");

        sluice.override("a", Map.of("rate", "3/s"));
        assertThat(cache.get()).containsEntry("rate", "3/s");

        sluice.revert("a");
        assertThat(cache.get()).containsEntry("rate", "2/s");
    }
}
