package io.sluice.console.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyRedactorTest {
    private final KeyRedactor redactor = new KeyRedactor();

    private String redactKey(String per, String key) {
        Rules rules = Rules.parse(
                Map.of("sluice.rule.r.rate", "1/s", "sluice.rule.r.per", per, "sluice.caller", "header:X-Service"));
        return redactor.redactKey(key, rules.findRule("r"), rules.getGlobalConfig())
                .replaceAll("#\\p{XDigit}{4}", "#");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ip;                    192.0.2.7;               192.0.2.7
            principal;             ada;                     ada
            path:id;               42;                      42
            arg:0.tenantId;        acme;                    acme
            header:X-Api-Key;      sk_live_0123456789abc;   sk_l…#
            cookie:session;        abc;                     …#
            query:q;               12345678;                12…#
            bean:tenant;           acme;                    a…#
            caller;                billing;                 b…#
            arg:0;                 hunter22;                hu…#
            path:resetToken;       1234;                    1…#
            path:id;               0123456789abcdefgh;      0123…#
            ip, header:X-Api-Key;  192.0.2.7|abcdefgh;      192.0.2.7 | ab…#
            header:X-Api-Key, ip;  ab\\|cdefgh|192.0.2.7;   ab\\|…#
            header:X-Api-Key;      '';                      (none)
            """)
    void redactKey_possibleSecret_showsAtMostOneQuarter(String per, String key, String expected) {
        assertThat(redactKey(per, key)).isEqualTo(expected);
    }

    @Test
    void computeHandle_perKeyAndRedactor_isStableAndDistinct() {
        assertThat(redactor.computeHandle("1234"))
                .isEqualTo(redactor.computeHandle("1234"))
                .isNotEqualTo(redactor.computeHandle("1235"))
                .isNotEqualTo(new KeyRedactor().computeHandle("1234"));
    }

    @ParameterizedTest
    @CsvSource({"header:X-Api-Key, principal", "caller, caller"})
    void redactKey_attributeReplacedAfterRejection_staysRedacted(String oldAttribute, String newAttribute) {
        try (Sluice sluice = Sluice.builder()
                .rules(createRejectAllRules(oldAttribute, "header:X-Api-Key"))
                .build()) {
            var _ = sluice.guard("r").tryEnter(Call.of("header:X-Api-Key", "sk_live_0123456789abc"));
            sluice.load(createRejectAllRules(newAttribute, "principal"));

            assertThat(redactor.redactKey(sluice.monitor().getRecentRejections().getFirst()))
                    .startsWith("sk_l…#");
        }
    }

    private static Rules createRejectAllRules(String per, String caller) {
        return Rules.parse(Map.of("sluice.rule.r.refuse", "100%", "sluice.rule.r.per", per, "sluice.caller", caller));
    }
}
