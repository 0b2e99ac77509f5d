package io.sluice.runtime.http;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A response body that reports its last byte and a client that disconnects. An {@link IOException} from this stream is a
 * disconnect; any other one comes from the application.
 */
public final class MonitoredOutputStream extends OutputStream {
    private final OutputStream connection;
    private final RequestLifecycle lifecycle;
    private final boolean streaming;
    private long remainingBytes;

    private MonitoredOutputStream(
            OutputStream connection, RequestLifecycle lifecycle, boolean streaming, long contentLength) {
        this.connection = connection;
        this.lifecycle = lifecycle;
        this.streaming = streaming;
        remainingBytes = contentLength > 0 ? contentLength : Long.MAX_VALUE;
    }

    /** Wraps a body that an entity writer produces. {@code contentLength} is negative if the response declares none. */
    public static MonitoredOutputStream forEntity(
            OutputStream connection, RequestLifecycle lifecycle, long contentLength) {
        return new MonitoredOutputStream(connection, lifecycle, false, contentLength);
    }

    /** Wraps a body that the application sends in chunks. The first write that fails ends the request. */
    public static MonitoredOutputStream forStreaming(OutputStream connection, RequestLifecycle lifecycle) {
        return new MonitoredOutputStream(connection, lifecycle, true, -1);
    }

    @Override
    public void write(int octet) throws IOException {
        try {
            if (--remainingBytes == 0) {
                lifecycle.finishPermit();
            }
            connection.write(octet);
        } catch (IOException e) {
            throw reportDisconnect(e);
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            remainingBytes -= length;
            if (remainingBytes == 0 && length > 0) {
                // The client treats the response as complete at its last declared byte.
                connection.write(bytes, offset, length - 1);
                lifecycle.finishPermit();
                connection.write(bytes, offset + length - 1, 1);
            } else {
                connection.write(bytes, offset, length);
                lifecycle.onOutputWritten();
            }
        } catch (IOException e) {
            throw reportDisconnect(e);
        }
    }

    @Override
    public void flush() throws IOException {
        try {
            connection.flush();
        } catch (IOException e) {
            throw reportDisconnect(e);
        }
    }

    @Override
    public void close() throws IOException {
        // In a servlet container, close is not the end: RESTEasy (WildFly 39) closes the stream when the request's
        // first thread returns, and continues to write to it.
        lifecycle.finishPermitUnlessServletManaged();
        connection.close();
    }

    private IOException reportDisconnect(IOException cause) {
        lifecycle.onClientDisconnect();
        if (streaming) {
            lifecycle.finishPermit();
        }
        return cause;
    }
}
