package io.sluice.servers;

import io.sluice.servers.ServerAdapter.DeploymentState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A real server in a child JVM, on loopback and free ports. It never outlives the parent JVM, and
 * leaves only its log, under {@code target/servers}.
 *
 * {@snippet :
 * try (Server server = Server.builder(ServerKind.PAYARA)
 *         .withEnvironmentVariable("SLUICE_RULE_ORDERS_RATE", "5/s")
 *         .start()) {
 *     Archive war = Archive.createWar("shop").addPackageOf(Orders.class).addSluice();
 *     URI orders = server.deploy(war).resolveUri("api/orders");
 * }
 * }
 */
public final class Server implements AutoCloseable {
    private final Builder settings;
    private final ServerAdapter adapter;
    private final int port;
    private final Path baseDirectory;
    private final Path logFile;
    private final Set<Path> deployedArchives = new LinkedHashSet<>();
    private ServerProcess process;

    private Server(Builder settings) {
        this.settings = settings;
        adapter = settings.kind.createAdapter();
        port = settings.port == 0 ? Ports.findFreePort() : settings.port;
        baseDirectory = settings.outputDirectory.resolve(settings.kind.name().toLowerCase(Locale.ROOT) + "-" + port);
        logFile = Path.of(baseDirectory + ".log");
        process = startProcess();
    }

    /** Returns a builder for a server of {@code kind}. */
    public static Builder builder(ServerKind kind) {
        return new Builder(kind);
    }

    public ServerKind getKind() {
        return settings.kind;
    }

    /** Returns the URI of the absolute {@code path} on this server. It is stable across restarts. */
    public URI resolveUri(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    /** Returns the server's JVM process. */
    public ProcessHandle getProcess() {
        return process.getHandle();
    }

    /** Returns the server's output, including that of earlier runs. */
    public String readLog() {
        return process.readLogFrom(0);
    }

    /** Returns the file that contains {@link #readLog()}. */
    public Path getLogFile() {
        return logFile;
    }

    /** Waits until the log contains {@code text}. */
    public void awaitLog(String text) {
        process.waitUntil("'" + text + "' in the log", () -> readLog().contains(text));
    }

    /** Writes {@code archive} to a file, and deploys it with {@link #deploy(Path)}. */
    public Deployment deploy(Archive archive) {
        return deploy(archive.writeTo(Path.of(baseDirectory + "-archives")));
    }

    /**
     * Deploys a WAR or EAR in addition to the existing deployments, and waits until it has started.
     *
     * @throws DeploymentException if the deployment fails; the server remains usable
     */
    public synchronized Deployment deploy(Path archive) {
        Path target = resolveDeployedPath(archive);
        if (Files.exists(target)) {
            throw new IllegalStateException(
                    archive.getFileName() + " is already deployed; close that deployment first");
        }
        long logOffset = getLogLength();
        try {
            // Copies and then renames, so that the server never reads a partial archive.
            Path staged = Files.copy(archive, baseDirectory.resolve("staged"));
            Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        boolean started = awaitDeploymentState(target, logOffset, DeploymentState.DEPLOYED, DeploymentState.FAILED)
                == DeploymentState.DEPLOYED;
        if (started) {
            deployedArchives.add(archive);
        }
        if (!started || adapter.hasFailedFirstAttempt(process.readLogFrom(logOffset))) {
            undeploy(archive);
            deleteMatching(target, "*");
            throw new DeploymentException(
                    getKind() + " failed to deploy " + archive.getFileName() + ":\n" + process.readLogFrom(logOffset));
        }
        return new Deployment(this, archive);
    }

    synchronized void undeploy(Path archive) {
        if (deployedArchives.remove(archive) && getProcess().isAlive()) {
            long logOffset = getLogLength();
            deleteMatching(resolveDeployedPath(archive), "");
            awaitDeploymentState(resolveDeployedPath(archive), logOffset, DeploymentState.UNDEPLOYED);
            deleteMatching(resolveDeployedPath(archive), "*");
        }
    }

    /** Kills the server, like {@code kill -9}. {@link #restart()} starts it again. */
    public synchronized void kill() {
        process.kill();
    }

    /** Shuts the server down gracefully if it is running, and starts it with the same port and applications. */
    public synchronized void restart() {
        process.stop();
        process = startProcess();
        List<Path> archives = List.copyOf(deployedArchives);
        deployedArchives.clear();
        archives.forEach(this::deploy);
    }

    /** Kills the server without undeploying, and deletes its files except the log. */
    @Override
    public void close() {
        process.kill();
        try {
            Directories.deleteRecursively(baseDirectory);
            Directories.deleteRecursively(Path.of(baseDirectory + "-archives"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ServerProcess startProcess() {
        long logOffset = getLogLength();
        ServerProcess newProcess;
        try {
            Files.createDirectories(adapter.getDeploymentDirectory(Directories.recreateEmpty(baseDirectory)));
            List<String> arguments = new ArrayList<>(settings.jvmOptions);
            arguments.addAll(adapter.prepareInstance(baseDirectory, port, settings.configPatch));
            Map<String, String> environment = new LinkedHashMap<>(adapter.getEnvironment(baseDirectory));
            environment.putAll(settings.environment);
            newProcess = new ServerProcess(baseDirectory, logFile, arguments, environment);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            newProcess.waitUntil(
                    "server startup", () -> newProcess.readLogFrom(logOffset).contains(adapter.getReadyMessage()));
        } catch (RuntimeException e) {
            newProcess.kill();
            throw e;
        }
        return newProcess;
    }

    private DeploymentState awaitDeploymentState(Path archive, long logOffset, DeploymentState... finalStates) {
        DeploymentState[] lastState = {DeploymentState.PENDING};
        process.waitUntil(archive.getFileName() + " to be " + finalStates[0], () -> {
            lastState[0] = adapter.readDeploymentState(archive, process.readLogFrom(logOffset));
            return List.of(finalStates).contains(lastState[0]);
        });
        return lastState[0];
    }

    private Path resolveDeployedPath(Path archive) {
        return adapter.getDeploymentDirectory(baseDirectory).resolve(archive.getFileName());
    }

    private long getLogLength() {
        return logFile.toFile().length();
    }

    private static void deleteMatching(Path archive, String suffixGlob) {
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(archive.resolveSibling("."), archive.getFileName() + suffixGlob)) {
            for (Path file : files) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The settings of a server. */
    public static final class Builder {
        private final ServerKind kind;
        private final Map<String, String> environment = new LinkedHashMap<>();
        private final List<String> jvmOptions = new ArrayList<>(
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m", "-Xmx1g", "-XX:MetaspaceSize=256m"));
        private UnaryOperator<String> configPatch = UnaryOperator.identity();
        private Path outputDirectory = Path.of("target", "servers").toAbsolutePath();
        private int port;

        private Builder(ServerKind kind) {
            this.kind = kind;
        }

        /** Sets an environment variable. */
        public Builder withEnvironmentVariable(String name, String value) {
            environment.put(name, value);
            return this;
        }

        /** Sets a system property. */
        public Builder withSystemProperty(String name, String value) {
            return withJvmOption("-D" + name + "=" + value);
        }

        /** Adds a JVM option. The defaults favor fast startup; {@code -XX:TieredStopAtLevel=4} restores speed. */
        public Builder withJvmOption(String option) {
            jvmOptions.add(option);
            return this;
        }

        /** Transforms Payara's pre-boot commands, WildFly's {@code standalone.xml} or Liberty's {@code server.xml}. */
        public Builder withConfigPatch(UnaryOperator<String> patch) {
            configPatch = patch;
            return this;
        }

        /** Sets the HTTP port. The default is a random free port. */
        public Builder withPort(int port) {
            this.port = port;
            return this;
        }

        /** Sets the directory for the server's files and log. The default is {@code target/servers}. */
        public Builder withOutputDirectory(Path directory) {
            this.outputDirectory = directory.toAbsolutePath();
            return this;
        }

        /** Downloads the server if necessary, starts it, and waits until it is ready. */
        public Server start() {
            return new Server(this);
        }
    }
}
