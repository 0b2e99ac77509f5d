package io.sluice.suite.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;

/** A socket to an application, for requests that an HTTP client would normalize, and for abrupt disconnects. */
public final class RawHttpConnection implements AutoCloseable {
    private final Socket socket = new Socket();
    private final BufferedReader responseReader;

    /**
     * Sends a request verbatim. {@code path} is relative to {@code api/}. {@code lines} are the headers, optionally
     * followed by an empty line and the start of a body.
     */
    public RawHttpConnection(DeployedApp app, String method, String path, String... lines) throws IOException {
        URI apiUri = app.resolveUri("");
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(apiUri.getHost(), apiUri.getPort()));
        String requestHead =
                method + " " + apiUri.getPath() + path + " HTTP/1.1\r\nHost: " + apiUri.getAuthority() + "\r\n";
        String headersAndBody = String.join("\r\n", lines) + (lines.length == 0 ? "\r\n" : "\r\n\r\n");
        socket.getOutputStream().write((requestHead + headersAndBody).getBytes(ISO_8859_1));
        responseReader = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    }

    public static int requestStatus(DeployedApp app, String method, String path, String... headers) throws IOException {
        try (var connection = new RawHttpConnection(app, method, path, headers)) {
            return connection.readStatus();
        }
    }

    public int readStatus() throws IOException {
        return Integer.parseInt(responseReader.readLine().substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
    }

    /** Closes the connection immediately with a TCP reset. */
    @Override
    public void close() throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }
}
