package io.sluice.shop;

import io.sluice.servers.Deployment;
import io.sluice.servers.Ports;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The main class of {@code mvn -Prun}. Its arguments are a {@link ServerKind} and the directory that contains the WAR. */
public final class RunShop {
    private static final int DEFAULT_PORT = 8080;

    private RunShop() {}

    public static void main(String[] arguments) {
        Path buildDirectory = Path.of(arguments[1]);
        String token = generateToken();
        Server server = configureServer(
                        ServerKind.valueOf(arguments[0]), token, buildDirectory.resolve("console-edits.properties"))
                .withPort(Ports.isFree(DEFAULT_PORT) ? DEFAULT_PORT : Ports.findFreePort())
                .withOutputDirectory(buildDirectory.resolve("servers"))
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        Deployment shop = server.deploy(buildDirectory.resolve("shop.war"));
        System.out.printf(
                """

                The shop is running. Ctrl-C stops it.

                  Shop     %s
                  Console  %s
                  Metrics  curl -H 'Authorization: Bearer %s' %s
                  Log      %s

                """,
                shop.resolveUri(""),
                shop.resolveUri("sluice/#token=" + token),
                token,
                shop.resolveUri("sluice/metrics"),
                server.getLogFile());
        server.getProcess().onExit().join();
    }

    /** Returns a server configuration for the shop, which the tests use too. */
    static Server.Builder configureServer(ServerKind kind, String token, Path editsFile) {
        return Server.builder(kind)
                .withEnvironmentVariable("SLUICE_CONSOLE_TOKEN", token)
                .withEnvironmentVariable("SLUICE_CONSOLE_STORE", editsFile.toString())
                // WildFly has 16 threads a core. The rule on quotes is sized for 200, which Payara has.
                .withConfigPatch(xml -> xml.replace(
                        "<worker name=\"default\"/>", "<worker name=\"default\" task-max-threads=\"200\"/>"));
    }

    static String generateToken() {
        byte[] bytes = new byte[16];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
