package io.sluice.suite.harness;

import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;

/** An application server in a separate JVM. */
record ServerHost(Server server) implements Host {
    ServerHost(ServerKind kind) {

        this(Server.builder(kind)
                .withJvmOption(JvmInspector.NO_SOFT_REFERENCES)
                .withConfigPatch(ServerConfigPatches::applyAll)
                .start());
    }

    @Override
    public DeployedApp deploy(TestApp app) {
        return DeployedApp.of(server.deploy(app.buildWar()));
    }

    @Override
    public String getLog() {
        return server.readLog();
    }

    @Override
    public Server getServer() {
        return server;
    }

    @Override
    public JvmInspector getJvm() {
        return new JvmInspector(server.getProcess());
    }

    @Override
    public void close() {
        server.close();
    }
}
