package io.sluice.servers;

import java.net.URI;
import java.nio.file.Path;

/** A deployed application. {@link #close} undeploys it. */
public final class Deployment implements AutoCloseable {
    private final Server server;
    private final Path archive;

    Deployment(Server server, Path archive) {
        this.server = server;
        this.archive = archive;
    }

    /** Resolves {@code path} against the context root, the archive's name. A WAR in an EAR needs the EAR's name. */
    public URI resolveUri(String path) {
        return server.resolveUri("/" + Archive.getBaseName(archive) + (path.startsWith("/") ? "" : "/") + path);
    }

    @Override
    public void close() {
        server.undeploy(archive);
    }
}
