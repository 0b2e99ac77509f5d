package io.sluice.servers;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A Java agent that halts the server's JVM when its standard input closes, which any exit of the parent causes. */
public final class ParentProcessWatchdog {
    private ParentProcessWatchdog() {}

    /** Called by the JVM before the server's {@code main}. */
    public static void premain(String options) {
        InputStream standardInput = System.in;
        Thread.ofPlatform().daemon().name("parent-process-watchdog").start(() -> {
            try {
                standardInput.transferTo(OutputStream.nullOutputStream());
            } catch (IOException _) {
                // A broken pipe also means that the parent has exited.
            }
            Runtime.getRuntime().halt(1);
        });
    }
}
