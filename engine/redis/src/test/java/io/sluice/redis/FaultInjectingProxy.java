package io.sluice.redis;

import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.Ports;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP proxy between one node and Redis. It can delay or block responses, and closing it simulates a crash of the node. */
final class FaultInjectingProxy implements AutoCloseable {
    private final ServerSocket serverSocket =
            new ServerSocket(Ports.findFreePort(), 50, InetAddress.getLoopbackAddress());
    private final List<Closeable> openSockets = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<Void> responsesResumed = CompletableFuture.completedFuture(null);
    private final AtomicLong requestByteCount = new AtomicLong();
    volatile Duration responseDelay = Duration.ZERO;

    FaultInjectingProxy(int redisPort) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket nodeSocket = serverSocket.accept();
                    Socket redisSocket = new Socket(InetAddress.getLoopbackAddress(), redisPort);
                    openSockets.addAll(List.of(nodeSocket, redisSocket));
                    Thread.startVirtualThread(() -> forwardBytes(nodeSocket, redisSocket, false));
                    Thread.startVirtualThread(() -> forwardBytes(redisSocket, nodeSocket, true));
                }
            } catch (IOException _) {
                // The proxy is closed.
            }
        });
    }

    String getUri() {
        return "redis://127.0.0.1:" + serverSocket.getLocalPort();
    }

    long getRequestByteCount() {
        return requestByteCount.get();
    }

    void blockResponses() {
        responsesResumed = new CompletableFuture<>();
    }

    /** Forwards the response that is blocked now, and blocks the later ones. */
    void forwardOneResponse() {
        CompletableFuture<Void> blocked = responsesResumed;
        ConcurrentRunner.waitUntil(() -> blocked.getNumberOfDependents() > 0);
        blockResponses();
        blocked.complete(null);
    }

    void resumeResponses() {
        responsesResumed.complete(null);
    }

    /** Closes the open connections, and keeps accepting new ones. */
    void dropConnections() throws IOException {
        for (Closeable socket : openSockets) {
            socket.close();
        }
    }

    private void forwardBytes(Socket source, Socket target, boolean delayed) {
        byte[] buffer = new byte[1 << 16];
        try (source;
                target) {
            for (int byteCount; (byteCount = source.getInputStream().read(buffer)) > 0; ) {
                if (delayed) {
                    responsesResumed.join();
                    Thread.sleep(responseDelay);
                } else {
                    requestByteCount.addAndGet(byteCount);
                }
                target.getOutputStream().write(buffer, 0, byteCount);
            }
        } catch (IOException | InterruptedException _) {
            // One side has closed its connection.
        }
    }

    @Override
    public void close() throws IOException {
        resumeResponses();
        serverSocket.close();
        dropConnections();
    }
}
