package io.sluice.redis;

import java.util.List;

/** Detects a Netty that is too old for Lettuce, which would otherwise fail with a {@link NoSuchMethodError}. */
final class NettyVersion {
    /** One class of each jar, by name, so that none is linked before the check. */
    private static final List<String> CLASS_NAMES = List.of(
            "io.netty.util.Timer",
            "io.netty.buffer.ByteBuf",
            "io.netty.channel.Channel",
            "io.netty.handler.codec.CodecException",
            "io.netty.handler.ssl.SslProvider");

    private NettyVersion() {}

    /** Throws a {@link LinkageError} if a jar of Netty is missing, or declares a version before 4.2. */
    static void requireSupported() {
        for (String className : CLASS_NAMES) {
            String version;
            try {
                version = Class.forName(className, false, NettyVersion.class.getClassLoader())
                        .getPackage()
                        .getImplementationVersion();
            } catch (ClassNotFoundException _) {
                throw new LinkageError("sluice-redis requires Netty 4.2, but " + className + " is missing");
            }
            if (version != null && version.matches("4\\.[01]\\..*")) {
                throw new LinkageError("sluice-redis requires Netty 4.2, but " + className + " has version " + version
                        + "; upgrade all Netty jars of the application");
            }
        }
    }
}
