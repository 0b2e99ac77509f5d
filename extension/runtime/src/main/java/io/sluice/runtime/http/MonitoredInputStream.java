package io.sluice.runtime.http;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A request body that reports a client that disconnects while it is sending. */
public final class MonitoredInputStream extends FilterInputStream {
    private final RequestLifecycle lifecycle;

    public MonitoredInputStream(InputStream connection, RequestLifecycle lifecycle) {
        super(connection);
        this.lifecycle = lifecycle;
    }

    @Override
    public int read() throws IOException {
        try {
            return super.read();
        } catch (IOException e) {
            lifecycle.onClientDisconnect();
            throw e;
        }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        try {
            return super.read(bytes, offset, length);
        } catch (IOException e) {
            lifecycle.onClientDisconnect();
            throw e;
        }
    }
}
