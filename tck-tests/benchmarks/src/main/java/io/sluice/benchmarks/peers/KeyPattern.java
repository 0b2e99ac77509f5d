package io.sluice.benchmarks.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Collections;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The keys of a workload, and the order in which calls use them. Every library gets the same. */
public enum KeyPattern {
    NONE(1),
    TEN(10),
    UNIFORM(8192),
    /** The frequency of a key is inversely proportional to its rank. */
    ZIPF(8192),
    /** Each call decodes its key from bytes, as a server does, so the instance is new and its hash code is not cached. */
    FRESH_STRINGS(8192),
    UUIDS(8192),
    /** Each address is in a different /64 block. */
    IPV6(8192),
    MILLION(1_000_000),
    TEN_MILLION(10_000_000),
    /** No key is used twice. The initial keys fill the table, which is bounded to their count. */
    NEW(100_000);

    final int keyCount;

    KeyPattern(int keyCount) {
        this.keyCount = keyCount;
    }

    /** Returns the key with {@code index}, as a new instance. */
    public String createKey(int index) {
        return switch (this) {
            case UUIDS ->
                UUID.nameUUIDFromBytes(Integer.toString(index).getBytes(ISO_8859_1))
                        .toString();
            case IPV6 -> "2001:db8:85a3:%x:21b:63ff:fe94:%x".formatted(index + 1, 0xffff - index);
            default -> "user-" + index;
        };
    }

    /** Returns the distinct keys that exist before the measurement. */
    public String[] createKeys() {
        return IntStream.range(0, keyCount).mapToObj(this::createKey).toArray(String[]::new);
    }

    /** Returns the function that gives a thread's next key. */
    Function<CallerState, String> createKeySelector(String[] keys) {
        return switch (this) {
            case NONE -> _ -> "";
            case NEW -> CallerState::createNewKey;
            case ZIPF -> {
                String[] weightedKeys = IntStream.range(0, keyCount)
                        .mapToObj(i -> Collections.nCopies(Math.round(2f * keyCount / (i + 1)), keys[i]))
                        .flatMap(copies -> copies.stream())
                        .toArray(String[]::new);
                yield caller -> caller.pickKey(weightedKeys);
            }
            case FRESH_STRINGS -> {
                byte[][] encodedKeys =
                        Stream.of(keys).map(key -> key.getBytes(ISO_8859_1)).toArray(byte[][]::new);
                yield caller -> new String(encodedKeys[caller.pickIndex(encodedKeys.length)], ISO_8859_1);
            }
            default -> caller -> caller.pickKey(keys);
        };
    }
}
