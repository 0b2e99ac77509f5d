package io.sluice.rule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.EnvironmentNames;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class EnvironmentNamesTest {
    private final EnvironmentNames names = new EnvironmentNames(List.of("bigOrders", "by_ip", "pool-max"));

    @ParameterizedTest
    @CsvSource({
        "SLUICE_RULE_BIGORDERS_RATE, sluice.rule.bigOrders.rate",
        "sluice_rule_by_ip_rate, sluice.rule.by_ip.rate",
        "SLUICE_RULE_POOL_MAX_CONCURRENCY, sluice.rule.pool-max.concurrency",
        "SLUICE_RULE_NEW_ONE_MAX_CONCURRENCY, sluice.rule.new-one.max-concurrency",
        "SLUICE_RULE_V_2_WHEN_0_, sluice.rule.v-2.when[0]",
        "SLUICE_RULE_V_WHEN_1, sluice.rule.v.when[1]",
        "SLUICE_FILES_0_, sluice.files[0]",
        "SLUICE_RULE_BY_IP_WARMUP, sluice.rule.by_ip.warmup",
        "SLUICE_RULE_NEW_RTE, sluice.rule.new.rte",
        "SLUICE_RULE_RATE, sluice.rule.rate",
        "SLUICE_PORT_8080_TCP,",
        "SLUICE_CLUSTER_SERVICE_HOST,",
        "TIMEOUT,"
    })
    void toPropertyName_variable_returnsPropertyOrNull(String variable, String expectedProperty) {
        assertThat(names.toPropertyName(variable)).isEqualTo(expectedProperty);
    }

    @ParameterizedTest
    @EnumSource
    void toPropertyName_variableOfAnyProperty_roundTrips(ConfigKey property) {
        assertThat(names.toPropertyName(EnvironmentNames.toVariableName(property.getFullName("orders"))))
                .isEqualTo(property.getFullName("orders"));
    }
}
