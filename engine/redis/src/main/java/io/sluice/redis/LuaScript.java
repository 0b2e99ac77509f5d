package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/** A Lua script and its SHA-1 digest, which identifies it in {@code EVALSHA}. */
record LuaScript(String source, String digest) {
    private static final String UNDECLARED_KEYS_SOURCE = readSource("undeclared-keys.lua");

    /**
     * A script with its keys and arguments. An argument is a string, a number or a byte array.
     *
     * @param batchable whether the script accepts the concatenated keys and arguments of several invocations, and
     *     returns a list of their replies
     */
    record Invocation(LuaScript script, List<String> keys, List<?> arguments, boolean batchable) {
        /** Concatenates invocations of one script. Several of them must be batchable. */
        static Invocation concatenate(List<Invocation> invocations) {
            if (invocations.size() == 1) {
                return invocations.getFirst();
            }
            List<String> keys = new ArrayList<>();
            List<Object> arguments = new ArrayList<>();
            for (Invocation invocation : invocations) {
                keys.addAll(invocation.keys);
                arguments.addAll(invocation.arguments);
            }
            return invocations.getFirst().script.bind(keys, arguments);
        }

        /** Returns an equivalent invocation that Redis Cluster routes by its first key alone. */
        Invocation declareFirstKeyOnly() {
            List<Object> keysAndArguments = new ArrayList<>(List.of(keys.size()));
            keysAndArguments.addAll(keys);
            keysAndArguments.addAll(arguments);
            return createFromSource(UNDECLARED_KEYS_SOURCE + script.source)
                    .bind(List.of(keys.getFirst()), keysAndArguments);
        }
    }

    /** Creates a script from {@code template}, in which the names of {@link ScriptConstants} stand for their values. */
    static LuaScript of(String template) {
        return createFromSource(ScriptConstants.inlineConstants(template));
    }

    private static LuaScript createFromSource(String source) {
        return new LuaScript(source, HexFormat.of().formatHex(computeDigest("SHA-1", source.getBytes(UTF_8))));
    }

    static byte[] computeDigest(String algorithm, byte[] bytes) {
        try {
            return MessageDigest.getInstance(algorithm).digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("The JVM lacks the mandatory digest algorithm " + algorithm, e);
        }
    }

    /** Returns the concatenated text of the named resources of this package. */
    static String readSource(String... resourceNames) {
        StringBuilder source = new StringBuilder();
        for (String resourceName : resourceNames) {
            try (InputStream stream = Objects.requireNonNull(
                    LuaScript.class.getResourceAsStream(resourceName), "Missing script resource " + resourceName)) {
                source.append(new String(stream.readAllBytes(), UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return source.toString();
    }

    Invocation bind(List<String> keys, List<?> arguments) {
        return new Invocation(this, keys, arguments, false);
    }

    Invocation bindBatchable(List<String> keys, List<?> arguments) {
        return new Invocation(this, keys, arguments, true);
    }
}
