package io.sluice.console.edit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class EditSetTest {
    @Provide
    Arbitrary<List<StoredEdit>> generateEdits() {
        var propertyMaps = Arbitraries.maps(
                        Arbitraries.of("rate", "burst", "when[0]", "breaker.window"),
                        Arbitraries.strings().withChars("a1 =:#!\\\n\r\té你,").ofMaxLength(6))
                .ofMinSize(1)
                .ofMaxSize(3);
        var expiryTimes =
                Arbitraries.integers().between(1, 5).map(Instant::ofEpochSecond).injectNull(0.4);
        return Combinators.combine(Arbitraries.of(true, false, false), propertyMaps, expiryTimes)
                .as((replacesRule, properties, expiresAt) ->
                        new StoredEdit("r", 0, replacesRule, properties, "someone", Instant.EPOCH, expiresAt))
                .list()
                .ofMaxSize(12);
    }

    @Property(seed = "1", tries = 300)
    void mergeEdits_afterCompactionAndEncoding_equalsReplayOfUnexpiredEdits(
            @ForAll("generateEdits") List<StoredEdit> edits) {
        EditSet stored = EditSet.EMPTY;
        for (StoredEdit edit : edits) {
            StoredEdit numberedEdit = new StoredEdit(
                    "r",
                    stored.getNextSequenceNumber("r"),
                    edit.replacesRule(),
                    edit.properties(),
                    edit.author(),
                    edit.createdAt(),
                    edit.expiresAt());
            stored = EditCodec.decodeEdits(EditCodec.encodeEdits(stored.withEdit(numberedEdit)));
        }
        for (int second = 0; second <= 5; second++) {
            Instant now = Instant.ofEpochSecond(second);
            List<StoredEdit> unexpiredEdits = new ArrayList<>(edits);
            unexpiredEdits.removeIf(
                    edit -> edit.expiresAt() != null && !edit.expiresAt().isAfter(now));
            Map<String, String> expectedProperties = new HashMap<>();
            for (StoredEdit edit : unexpiredEdits) {
                expectedProperties.keySet().removeIf(_ -> edit.replacesRule());
                expectedProperties.putAll(edit.properties());
            }
            var merged = stored.withoutExpired(now).mergeEdits("r");
            assertThat(merged.properties()).isEqualTo(expectedProperties);
            assertThat(merged.replacesRule()).isEqualTo(unexpiredEdits.stream().anyMatch(StoredEdit::replacesRule));
        }
    }
}
