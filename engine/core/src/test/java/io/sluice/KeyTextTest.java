package io.sluice;

import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getKeys;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.KeyedRules.reclaimExpiredKeys;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys of any text stay distinct, and the monitor returns them unchanged. */
class KeyTextTest {
    /** Returns {@code 2^blockCount} strings with one hash code, since {@code "Aa"} and {@code "BB"} collide. */
    private static List<String> createCollidingKeys(int blockCount) {
        return IntStream.range(0, 1 << blockCount)
                .mapToObj(bits -> IntStream.range(0, blockCount)
                        .mapToObj(block -> (bits >> block & 1) == 0 ? "Aa" : "BB")
                        .collect(Collectors.joining()))
                .toList();
    }

    /** Asserts that each key has its own quota of 2, also when it is looked up by another {@code String} instance. */
    private static void assertSeparateQuotas(EngineFixture fixture, List<String> keys) {
        assertThat(keys).allMatch(key -> countAdmitted(fixture, key, 1) == 1, "has no usage");
        assertThat(keys)
                .allMatch(key -> countAdmitted(fixture, String.valueOf(key.toCharArray()), 2) == 1, "has one call");
        assertThat(getStats(fixture).keyCount()).isEqualTo(keys.size());
    }

    @Test
    void keys_unusualCharacters_stayDistinctAndUnchanged() {
        List<String> keys = List.of(
                "", " ", "\0", "\0\0", "a", "a\0", "\0a", "a\0\0", "A", "?", "\u007f", "\u0080", "ÿ", "Ā", "\1", "\0\1",
                "\1\0", "š", "a\1", "é", "e\u0301", "Ã©", "用户", "😀", "\ud83d", "\ude00", "\ufffd", "\uffff", "ÿÿ");
        try (EngineFixture fixture = createFixture("rate=2/h")) {
            assertSeparateQuotas(fixture, keys);
            assertThat(getKeys(fixture)).containsExactlyInAnyOrderElementsOf(keys);
        }
    }

    @ParameterizedTest
    @ValueSource(chars = {'x', '\0', 'ÿ', '用'})
    void keys_everyLengthUpTo64_stayDistinctAndUnchanged(char character) {
        List<String> keys = IntStream.range(0, 64)
                .mapToObj(String.valueOf(character)::repeat)
                .flatMap(prefix -> Stream.of(prefix + character, prefix + "1", prefix + "ı"))
                .toList();
        try (EngineFixture fixture = createFixture("rate=2/h")) {
            assertSeparateQuotas(fixture, keys);
            assertThat(getKeys(fixture)).containsExactlyInAnyOrderElementsOf(keys);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "用"})
    void keys_longerThan64_stayDistinctAndCanBeResetByReportedText(String character) {
        String prefix = character.repeat(64);
        List<String> keys = List.of(prefix + "1", prefix + "2", prefix + "\0", prefix.repeat(100));
        try (EngineFixture fixture = createFixture("rate=2/h")) {
            assertSeparateQuotas(fixture, keys);

            assertThat(getKeys(fixture))
                    .doesNotHaveDuplicates()
                    .allMatch(key -> key.startsWith(character.repeat(24)) && key.length() < 80)
                    .allMatch(key -> fixture.sluice.monitor().resetKey("r", key));
            assertThat(keys).allMatch(key -> countAdmitted(fixture, key, 3) == 2);
        }
    }

    @Test
    void keys_equalHashCodes_stayDistinctAndUnchanged() {
        List<String> keys = createCollidingKeys(12);
        assertThat(keys.stream().map(String::hashCode).distinct()).hasSize(1);
        try (EngineFixture fixture = createFixture("rate=2/h")) {
            assertSeparateQuotas(fixture, keys);
            assertThat(getKeys(fixture).stream().sorted().toList())
                    .isEqualTo(keys.stream().sorted().toList());
        }
    }

    @Test
    void keys_collidingKeysReclaimed_keepUsageOfOthers() {
        List<String> keys = createCollidingKeys(11);
        try (EngineFixture fixture = createFixture("rate=1/min")) {
            keys.forEach(key -> countAdmitted(fixture, key, 1));
            fixture.advanceMillis(60_000);
            keys.stream().filter(key -> key.startsWith("Aa")).forEach(key -> countAdmitted(fixture, key, 1));
            reclaimExpiredKeys(fixture);

            assertThat(keys).allMatch(key -> countAdmitted(fixture, key, 2) == (key.startsWith("Aa") ? 0 : 1));
        }
    }
}
