package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One {@code EVAL} or {@code EVALSHA}, and the future of its reply. */
final class ScriptCommand extends AsyncCommand<byte[], byte[], List<Object>> {
    private static final class Output extends NestedMultiOutput<byte[], byte[]> {
        private final @Nullable ClusterRoute route;

        Output(@Nullable ClusterRoute route) {
            super(ByteArrayCodec.INSTANCE);
            this.route = route;
        }

        @Override
        public void setError(ByteBuffer reply) {
            super.setError(reply);
            if (route != null) {
                setError(route.recordError(getError()));
            }
        }
    }

    /**
     * Sends the script's source if {@code withSource} is set, and otherwise its digest.
     *
     * @param route receives the redirects; null unless the server is a Redis Cluster
     */
    ScriptCommand(LuaScript.Invocation invocation, boolean withSource, @Nullable ClusterRoute route) {
        super(new Command<>(
                withSource ? CommandType.EVAL : CommandType.EVALSHA,
                new Output(route),
                encodeArguments(invocation, withSource)));
    }

    private static CommandArgs<byte[], byte[]> encodeArguments(LuaScript.Invocation invocation, boolean withSource) {
        LuaScript script = invocation.script();
        CommandArgs<byte[], byte[]> arguments = new CommandArgs<>(ByteArrayCodec.INSTANCE)
                .add((withSource ? script.source() : script.digest()).getBytes(UTF_8))
                .add(invocation.keys().size());
        for (String key : invocation.keys()) {
            arguments.addKey(key.getBytes(UTF_8));
        }
        for (Object argument : invocation.arguments()) {
            arguments.add(
                    argument instanceof byte[] bytes
                            ? bytes
                            : argument.toString().getBytes(UTF_8));
        }
        return arguments;
    }
}
