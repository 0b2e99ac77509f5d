package io.sluice.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds ports for servers that bind them only some time later. */
public final class Ports {
    // Below the ephemeral port range, so that no outgoing connection takes the port before the server binds it.
    private static final int MIN_PORT = 12_000;
    private static final int MAX_PORT_EXCLUSIVE = 32_000;
    private static final int MAX_ATTEMPTS = 100;

    private Ports() {}

    /** Returns a loopback port that nothing listens on. */
    public static int findFreePort() {
        return ThreadLocalRandom.current()
                .ints(MAX_ATTEMPTS, MIN_PORT, MAX_PORT_EXCLUSIVE)
                .filter(Ports::isFree)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("No free port from " + MIN_PORT + " to " + MAX_PORT_EXCLUSIVE));
    }

    /** Returns whether {@code port} can be bound on loopback now. */
    public static boolean isFree(int port) {
        try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
