package io.sluice.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.CommandEncoder;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.Transports;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.concurrent.EventExecutorGroup;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * The threads that Lettuce runs on: one event loop and a timer. Both have terminated when {@link #close} returns.
 *
 * <p>Nothing listens for the termination of the event loop, as an event loop group or Netty's name resolvers would.
 * That would start Netty's global executor, whose thread outlives an undeployed application.
 */
final class ClientRuntime {
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final EventLoop eventLoop =
            new SingleThreadIoEventLoop(null, createThreadFactory("sluice-redis-io"), createIoHandlerFactory());
    private final ClientResources resources;

    ClientRuntime(HostResolver hostResolver) {
        resources = ClientResources.builder()
                .eventLoopGroupProvider(new SingleEventLoopProvider())
                .eventExecutorGroup(eventLoop)
                .threadFactoryProvider(_ -> createThreadFactory("sluice-redis-timer"))
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .socketAddressResolver(hostResolver)
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterBootstrapInitialized(Bootstrap bootstrap) {
                        bootstrap.disableResolver();
                    }

                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        hostResolver.setTlsServerName(channel);
                        channel.pipeline().replace(CommandEncoder.class, null, new RedactingEncoder());
                        // The batches that are written while replies are read share one system call.
                        channel.pipeline().addFirst(new FlushConsolidationHandler());
                    }
                })
                .build();
    }

    ClientResources getResources() {
        return resources;
    }

    EventLoop getEventLoop() {
        return eventLoop;
    }

    /** Closes all connections, after the tasks that are already submitted, and waits for the threads. */
    void close() {
        var _ = resources.shutdown();
        var _ = eventLoop.shutdownGracefully(0, 1, SECONDS);
        threads.forEach(ClientRuntime::joinThread);
    }

    static void joinThread(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException _) {
            // The thread terminates even if the caller stops waiting.
            Thread.currentThread().interrupt();
        }
    }

    private ThreadFactory createThreadFactory(String name) {
        return task -> {
            Thread thread = new FastThreadLocalThread(task, name);
            thread.setDaemon(true);
            threads.add(thread);
            return thread;
        };
    }

    /** Lettuce opens the channels of a native transport if the application has one, and the event loop must match. */
    private static IoHandlerFactory createIoHandlerFactory() {
        Class<?> channelClass = Transports.socketChannelClass();
        if (channelClass == NioSocketChannel.class) {
            return NioIoHandler.newFactory();
        }
        String handlerClassName = channelClass.getName().replace("SocketChannel", "IoHandler");
        try {
            return (IoHandlerFactory) Class.forName(handlerClassName, true, channelClass.getClassLoader())
                    .getMethod("newFactory")
                    .invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(
                    "sluice-redis requires Netty 4.2, but the application has an older native transport: " + e);
        }
    }

    /** Keeps {@code AUTH} from Lettuce's encoder, which logs the bytes of each command at the trace level. */
    private static final class RedactingEncoder extends CommandEncoder {
        @Override
        protected void encode(ChannelHandlerContext context, Object message, ByteBuf buffer) throws Exception {
            if (message instanceof RedisCommand<?, ?, ?> command && CommandType.AUTH.equals(command.getType())) {
                command.encode(buffer);
            } else {
                super.encode(context, message, buffer);
            }
        }
    }

    /** Gives every Lettuce client the same event loop, which only {@link #close} stops. */
    private final class SingleEventLoopProvider implements EventLoopGroupProvider {
        @Override
        @SuppressWarnings("unchecked") // Lettuce uses the result only as an EventLoopGroup.
        public <T extends EventLoopGroup> T allocate(Class<T> type) {
            return (T) eventLoop;
        }

        @Override
        public int threadPoolSize() {
            return 1;
        }

        @Override
        public Future<Boolean> release(EventExecutorGroup group, long quietPeriod, long timeout, TimeUnit unit) {
            return shutdown(quietPeriod, timeout, unit);
        }

        @Override
        public Future<Boolean> shutdown(long quietPeriod, long timeout, TimeUnit unit) {
            return ImmediateEventExecutor.INSTANCE.newSucceededFuture(true);
        }
    }
}
