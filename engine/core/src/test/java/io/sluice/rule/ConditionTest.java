package io.sluice.rule;

import static io.sluice.rule.RuleFixtures.parseRule;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.match.IpAddressParser;
import io.sluice.internal.parse.ConditionParser;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConditionTest {
    private static Condition parseCondition(String text) {
        return parseRule("deny=" + text).conditions().deny().getFirst();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            caller is a|b; b; true
            caller is a|b; B; false
            caller is a b; a b; true
            caller is *; ""; true
            caller is ''; ""; true
            caller is '*'; a; false
            caller is *bot*|*spider*; a spider/2; true
            caller is ab*ba; aba; false
            caller is '10.0.0.0/8'; 10.0.0.1; false
            header:X-Real-IP is 10.0.0.0/8; 10.0.0.1; true
            ip is 10.0.0.0/8; 10.255.255.255; true
            ip is 10.0.0.0/8; 11.0.0.0; false
            ip is 10.0.0.0/8; ::ffff:10.1.2.3; true
            ip is 10.0.0.0/8; ::FFFF:a01:203; true
            ip is 10.0.0.0/8; unknown; false
            ip is 10.9.9.9/8; 10.0.0.1; true
            ip is ::ffff:10.0.0.0/104; 10.1.2.3; true
            ip is 192.0.2.0/24; 64:ff9b::192.0.2.1; true
            ip is 192.0.2.0/24; 64:ff9b::198.51.100.2; false
            ip is 192.0.2.0/24; 64:ff9b:1::192.0.2.1; false
            ip is 192.0.2.0/24; ::192.0.2.1; false
            ip is 64:ff9b::192.0.2.0/120; 192.0.2.1; true
            ip is 64:ff9b::192.0.2.0/120; 64:ff9b::c000:201; true
            ip is 64:ff9b::/96; 64:ff9b::192.0.2.1; true
            ip is 64:ff9b::/96; 192.0.2.1; false
            ip is 64:ff9b::/32; 64:ff9b::192.0.2.1; true
            ip is 2001:db8::/65; 2001:db8::7fff:0:0:1; true
            ip is 2001:db8::/65; 2001:db8::8000:0:0:0; false
            ip is ::1; 0:0:0:0:0:0:0:1; true
            ip is 2001:DB8::/32; [2001:db8:1::7]; true
            ip is fe80::/10; fe80::1%no-such-card; true
            ip is ::/0; 10.0.0.1; false
            ip is 0.0.0.0/0; ::1; false
            ip is 10.0.*; 10.0.3.4; true
            ip is 255.255.255.255|1.0.0.0/8; 255.255.255.255; true
            ip is 255.255.255.255|1.0.0.0/8; 200.0.0.0; false
            ip is 10.0.0.0/8; " [10.0.0.1] "; true
            ip is 10.0.0.0/8|a00::/16; a00::; true
            ip is 2001:db8::/32|ff00::/8; 2001:db9::; false
            """)
    void matches_literalGlobOrBlock_returnsExpectedResult(String condition, String value, boolean expectedMatch) {
        assertThat(parseCondition(condition).matches(value)).isEqualTo(expectedMatch);
    }

    @Test
    void matches_ignoreCase_appliesToLiteralsAndGlobs() {
        Condition condition = parseRule("deny=caller is *Bot*|Éva", "ignore-case=true")
                .conditions()
                .deny()
                .getFirst();

        assertThat(List.of("GoogleBOT/2", "éVA")).allMatch(condition::matches);
        assertThat(condition.getLiterals()).containsExactly("Éva");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "localhost",
                "cafe",
                "7",
                "10.1",
                "010.0.0.1",
                "1.2.3.00",
                "256.0.0.1",
                "1.2.3.4:80",
                "1.2.3.",
                "1..2.3",
                ".1.2.3",
                "1.2.3.4.5",
                "1.2.3./",
                "1.2.3.:",
                ":::",
                "[::1",
                "[[::1]]",
                "::1%",
                "::1%a%b",
                "1:%a",
                "1.2.3.4%a",
                "::1%a b",
                "::\uFF11"
            })
    void parseAddress_incompleteOrMalformedLiteral_returnsNull(String text) {
        assertThat(IpAddressParser.parse(text)).isNull();
    }

    @Test
    void matches_catastrophicBacktrackingPattern_terminates() {
        assertThat(parseCondition("caller is " + "*a".repeat(50) + "*b*").matches("a".repeat(1_000_000)))
                .isFalse();
    }

    @Test
    void matches_tenThousandBlocks_findsContainedAddress() {
        Condition condition = parseCondition(IntStream.range(0, 10_000)
                .mapToObj(i -> "10." + i / 100 + "." + i % 100 + ".0/24")
                .collect(joining("|", "ip is ", "")));

        assertThat(condition.matches("10.99.99.1")).isTrue();
        assertThat(condition.matches("10.99.100.1")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"crawler-%d/*", "*.host%d.example", "*bot %d;*", "same-start*-%d-*same-end", "*\u722C%d\u866B"})
    void matches_tenThousandGlobs_findsExactlyTheMatchingValues(String patternFormat) {
        Condition condition = parseCondition(
                IntStream.range(0, 10_000).mapToObj(patternFormat::formatted).collect(joining("|", "caller is ", "")));

        assertThat(IntStream.range(0, 20_000)
                        .filter(i ->
                                condition.matches(patternFormat.formatted(i).replace("*", "x"))))
                .isEqualTo(IntStream.range(0, 10_000).boxed().toList());
    }

    @Property(seed = "1", tries = 500)
    void matches_indexedGlobs_agreesWithRegex(@ForAll long seed) {
        var random = new Random(seed);
        List<String> patterns = Stream.generate(
                        () -> generateText(random, "ab\u0161\u0100", 12) + "*" + generateText(random, "abab*", 12))
                .limit(9 + random.nextInt(20))
                .toList();
        Condition condition = parseCondition("caller is " + String.join("|", patterns));

        for (String pattern : patterns) {
            String value =
                    pattern.replace("*", generateText(random, "ab", 3)).replaceFirst(generateText(random, "ab", 5), "");
            assertThat(condition.matches(value))
                    .as("%s in %s", value, patterns)
                    .isEqualTo(patterns.stream().anyMatch(candidate -> value.matches(candidate.replace("*", ".*"))));
        }
    }

    @Test
    void matches_indexedGlobsWithLoneWildcard_matchesAnyValue() {
        assertThat(List.of("", "z")).allMatch(parseCondition("caller is a*|b*|c*|d*|e*|f*|g*|h*|*")::matches);
    }

    private static String generateText(Random random, String alphabet, int maxLength) {
        return random.ints(random.nextInt(maxLength + 1), 0, alphabet.length())
                .mapToObj(index -> alphabet.substring(index, index + 1))
                .collect(joining());
    }

    @Property(seed = "1", tries = 2000)
    void matches_singleGlob_agreesWithRegex(
            @ForAll @Chars({'a', 'b', '*'}) @StringLength(min = 1, max = 6) String pattern,
            @ForAll @Chars({'a', 'b'}) @StringLength(max = 7) String value) {
        assertThat(parseCondition("caller is " + pattern).matches(value))
                .isEqualTo(value.matches(pattern.replace("*", ".*")));
    }

    @Property(seed = "1", tries = 2000)
    void formatLiteral_anyValue_roundTrips(
            @ForAll @Chars({'a', ' ', '*', '|', ',', '\'', '"'}) @StringLength(max = 6) String value) {
        assertThat(parseCondition("caller is " + ConditionParser.formatLiteral(value))
                        .getLiterals())
                .containsExactly(value);
    }

    @Property(seed = "1", tries = 300)
    void matches_overlappingBlocks_matchesTheirUnion(
            @ForAll @Size(min = 1, max = 6) List<@IntRange(max = 256 * 7 - 1) Integer> blocks) {
        Condition condition = parseCondition(blocks.stream()
                .map(block -> "10.0.0." + block % 256 + "/" + (32 - block / 256))
                .collect(joining("|", "ip is ", "")));

        IntStream.range(0, 256)
                .forEach(host -> assertThat(condition.matches("10.0.0." + host))
                        .isEqualTo(blocks.stream().anyMatch(block -> (host ^ (block % 256)) >> (block / 256) == 0)));
    }
}
