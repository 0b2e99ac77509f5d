package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** Converts the untyped replies of scripts. */
final class Replies {
    private Replies() {}

    static List<?> asList(Object reply) {
        return (List<?>) reply;
    }

    static String asString(Object reply) {
        return new String((byte[]) reply, UTF_8);
    }

    static long asLong(Object reply) {
        return (Long) reply;
    }
}
