package io.sluice.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A real Redis server on loopback. */
public final class RedisServer implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private final Path directory;
    private final int port;
    private final int clientPort;
    private final List<String> command = new ArrayList<>();
    private final Thread shutdownHook = new Thread(this::kill);
    private volatile Process process;

    private RedisServer(boolean sentinel, String... configLines) {
        try {
            directory = Files.createTempDirectory("sluice-redis");
            port = Ports.findFreePort();
            List<String> lines = new ArrayList<>(List.of("bind " + HOST, "port " + port, "dir " + directory));
            if (!sentinel) {
                lines.addAll(List.of("save \"\"", "repl-diskless-sync-delay 0"));
            }
            lines.addAll(List.of(configLines));
            clientPort = lines.stream()
                    .filter(line -> line.startsWith("tls-port "))
                    .map(line -> Integer.valueOf(line.split(" ", 2)[1]))
                    .findFirst()
                    .orElse(port);
            command.add(Executables.findOrInstall("redis-server").toString());
            command.add(Files.write(directory.resolve("server.conf"), lines).toString());
            if (sentinel) {
                command.add("--sentinel");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        restart();
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** Starts a server without persistence, with additional {@code configLines}. */
    public static RedisServer start(String... configLines) {
        return new RedisServer(false, configLines);
    }

    /** Starts a Redis Sentinel with additional {@code configLines}. */
    public static RedisServer startSentinel(String... configLines) {
        return new RedisServer(true, configLines);
    }

    public int getPort() {
        return port;
    }

    /** Returns the {@code tls-port} if one is configured, and otherwise the port that {@link #runCli} uses. */
    public int getClientPort() {
        return clientPort;
    }

    /** Returns the current value of a configuration parameter. */
    public String getConfigValue(String parameter) {
        return runCli("config", "get", parameter).lines().toList().getLast();
    }

    public String getHostAndPort() {
        return HOST + ":" + port;
    }

    public String getUri() {
        return "redis://" + getHostAndPort();
    }

    /** Runs {@code redis-cli} against this server, and returns its output. */
    public String runCli(String... arguments) {
        return runCommand(Stream.concat(Stream.of("redis-cli", "-h", HOST, "-p", "" + port), Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** Kills the process, to simulate a crash. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts the killed server again, on the same port. */
    public void restart() {
        Path log = directory.resolve("server.log");
        try {
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            long deadlineNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
            while (!runCli("ping").matches("(?s)PONG|NOAUTH.*")) {
                if (process.waitFor(10, TimeUnit.MILLISECONDS) || System.nanoTime() - deadlineNanos > 0) {
                    kill();
                    throw new IllegalStateException(
                            "Redis did not start on port " + port + ":\n" + Files.readString(log));
                }
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Sends SIGSTOP, so that connections stay open but get no response. */
    public void suspend() {
        runCommand("sh", "-c", "kill -STOP " + process.pid());
    }

    public void resume() {
        runCommand("sh", "-c", "kill -CONT " + process.pid());
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
        try {
            Directories.deleteRecursively(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs {@code command} to completion, and returns its output. */
    private static String runCommand(String... command) {
        try {
            Process subprocess =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(subprocess.getInputStream().readAllBytes(), UTF_8);
            subprocess.waitFor();
            return output.strip();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
