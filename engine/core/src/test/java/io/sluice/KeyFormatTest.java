package io.sluice;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.match.IpAddressParser;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The text of a key is part of its name in Redis, so nodes of different versions must compute the same text. */
class KeyFormatTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            192.0.2.1; 192.0.2.1
            [192.0.2.1]; [192.0.2.1]
            ::ffff:192.0.2.1; 192.0.2.1
            ::FFFF:c000:201; 192.0.2.1
            64:ff9b::192.0.2.1; 192.0.2.1
            64:ff9b::198.51.100.2; 198.51.100.2
            64:FF9B::C000:201; 192.0.2.1
            0064:ff9b:0:0:0:0:c000:0201; 192.0.2.1
            [64:ff9b::192.0.2.1%eth0]; 192.0.2.1
            64:ff9b::1:c000:201; 64:ff9b:0:0::/64
            64:ff9b:1::192.0.2.1; 64:ff9b:1:0::/64
            ::192.0.2.1; 0:0:0:0::/64
            1::1.2.3.4; 1:0:0:0::/64
            ::1.2.3.4; 0:0:0:0::/64
            ::1; 0:0:0:0::/64
            2001:0DB8:a:Bc::1; 2001:db8:a:bc::/64
            fe80::1%eth0; fe80:0:0:0::/64
            192.0.2.1:80; 192.0.2.1:80
            Not:An:Address; Not:An:Address
            """)
    void ipKey_anyNotation_hasExpectedText(String address, String expectedKey) {
        assertThat(computeKey(Call.of("ip", address), "r.per=ip")).isEqualTo(expectedKey);
    }

    @Test
    void ipKey_twoNat64Clients_haveSeparateLimits() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.per=ip")) {
            assertThat(List.of("64:ff9b::192.0.2.1", "64:ff9b::198.51.100.2", "192.0.2.1"))
                    .map(address -> fixture.countAdmitted(Call.of("ip", address), 2))
                    .containsExactly(1, 1, 0);
        }
    }

    @Test
    void compositeKey_separatorsAndMissingValue_hasExpectedText() {
        Call call = Call.of("ip", "2001:db8::1").and("query:a", "x|y").and("query:b", "z\\");

        assertThat(computeKey(call, "r.per=ip, query:a, query:missing, query:b"))
                .isEqualTo("2001:db8:0:0::/64|x\\|y||z\\\\");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ann",
                "@AZ[`az{",
                "Ann.Lee@Example.COM",
                "Ann \u00C9",
                "\u0130",
                "A\u0141",
                "\u039F\u03A3",
                "\uD801\uDC00"
            })
    void ignoreCaseKey_anyScript_isTheRootLocaleLowerCase(String principal) {
        assertThat(computeKey(Call.of("principal", principal), "r.per=principal", "r.ignore-case=true"))
                .isEqualTo(principal.toLowerCase(Locale.ROOT));
    }

    @Test
    void parseAddress_randomIpv6Text_agreesWithJdk() {
        var random = new Random(1);
        int validCount = 0;
        for (int i = 0; i < 20_000; i++) {
            String text = generateIpv6Text(random);
            InetAddress expected = parseWithJdk(text);
            var actual = IpAddressParser.parse(text);
            assertThat(actual == null ? null : actual.toInetAddress()).as(text).isEqualTo(expected);
            if (actual != null && expected != null) {
                assertThat(actual).hasToString(expected.getHostAddress());
                validCount++;
            }
        }
        assertThat(validCount).isGreaterThan(2_000);
    }

    private static String generateIpv6Text(Random random) {
        List<String> groups = List.of("0", "0", "1", "aB", "f00", "ffff", "0db8", "00001");
        List<String> insertions = List.of(":", "::", ".", "g", "f", "0", ":1.2.3.4", ":010.2.3.255", ":1.2.3.256");
        int groupCount = 2 + random.nextInt(8);
        int compressionIndex = random.nextInt(groupCount + 3);
        var text = new StringBuilder(IntStream.range(0, groupCount)
                .mapToObj(i -> i != compressionIndex
                        ? groups.get(random.nextInt(groups.size()))
                        : i == 0 || i == groupCount - 1 ? ":" : "")
                .collect(joining(":")));
        if (random.nextBoolean()) {
            int index = random.nextBoolean() ? text.length() : random.nextInt(text.length());
            text.insert(index, insertions.get(random.nextInt(insertions.size())));
        }
        return text.toString();
    }

    private static @Nullable InetAddress parseWithJdk(String text) {
        try {
            return Inet6Address.ofLiteral(text);
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    private static String computeKey(Call call, String... keyProperties) {
        String[] properties = Arrays.copyOf(keyProperties, keyProperties.length + 1);
        properties[keyProperties.length] = "r.rate=1/h";
        try (EngineFixture fixture = new EngineFixture(properties)) {
            fixture.countAdmitted(call, 1);
            return fixture.sluice.monitor().getTopKeys("r", 1).getFirst().key();
        }
    }
}
