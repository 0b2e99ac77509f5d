package io.sluice.suite.harness;

import io.sluice.servers.Server;

/** The running platform, which all tests share. */
public interface Host extends AutoCloseable {
    /** Deploys {@code app}, or throws with the platform's error messages. Weld runs one application at a time. */
    DeployedApp deploy(TestApp app);

    /** Returns the platform's complete log. */
    String getLog();

    /** Returns the server. Requires {@link Capability#SERVER}. */
    Server getServer();

    JvmInspector getJvm();

    @Override
    void close();
}
