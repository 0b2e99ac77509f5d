package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

record WildFlyAdapter(String configFileName) implements ServerAdapter {
    private static final String ARTIFACT = "org.wildfly:wildfly-dist:39.0.1.Final:zip";

    // Mirrors bin/standalone.sh, which is bypassed so that the server is a direct child process on every OS.
    private static final List<String> OPENED_PACKAGES = List.of(
            "java.base/java.io",
            "java.base/java.lang",
            "java.base/java.lang.invoke",
            "java.base/java.lang.reflect",
            "java.base/java.net",
            "java.base/java.security",
            "java.base/java.util",
            "java.base/java.util.concurrent",
            "java.management/javax.management",
            "java.naming/com.sun.jndi.ldap",
            "java.naming/com.sun.jndi.url.ldap",
            "java.naming/com.sun.jndi.url.ldaps",
            "java.naming/javax.naming",
            "jdk.naming.dns/com.sun.jndi.dns");

    @Override
    public List<String> prepareInstance(Path baseDirectory, int port, UnaryOperator<String> configPatch)
            throws IOException {
        Path home = DistributionCache.fetchDistribution(ARTIFACT);
        Path configDirectory = Files.createDirectory(baseDirectory.resolve("configuration"));
        try (Stream<Path> defaultFiles = Files.list(home.resolve("standalone/configuration"))) {
            for (Path file : defaultFiles.toList()) {
                Files.copy(file, configDirectory.resolve(file.getFileName()));
            }
        }
        Path xml = configDirectory.resolve(configFileName);
        Files.writeString(xml, configPatch.apply(applyTestDefaults(Files.readString(xml))));

        List<String> arguments = new ArrayList<>();
        OPENED_PACKAGES.forEach(packageName -> arguments.add("--add-opens=" + packageName + "=ALL-UNNAMED"));
        arguments.addAll(List.of(
                "--add-modules=java.se",
                "-Djava.net.preferIPv4Stack=true",
                "-Djboss.home.dir=" + home,
                "-Djboss.server.base.dir=" + baseDirectory,
                "-Djboss.http.port=" + port,
                "-Djboss.management.http.port=0",
                "-Djboss.deployment.scanner.rollback.on.failure=true",
                "-Dorg.jboss.boot.log.file=" + baseDirectory.resolve("log/server.log"),
                "-Dlogging.configuration="
                        + configDirectory.resolve("logging.properties").toUri(),
                "-jar",
                home.resolve("jboss-modules.jar").toString(),
                "-mp",
                home.resolve("modules").toString(),
                "org.jboss.as.standalone",
                "-b=127.0.0.1",
                "-bmanagement=127.0.0.1",
                "-c=" + configFileName));
        return arguments;
    }

    private static String applyTestDefaults(String xml) {
        return xml.replaceAll("<https-listener [^>]*/>", "")
                .replace("scan-interval=\"5000\"", "scan-interval=\"200\"")
                .replace("<named-formatter name=\"COLOR-PATTERN\"/>", "<named-formatter name=\"PATTERN\"/>");
    }

    @Override
    public String getReadyMessage() {
        return ") started ";
    }

    @Override
    public Path getDeploymentDirectory(Path baseDirectory) {
        return baseDirectory.resolve("deployments");
    }

    @Override
    public DeploymentState readDeploymentState(Path archive, String log) {
        return new DeploymentMarkers(".deployed", ".failed", ".undeployed").readState(archive);
    }
}
