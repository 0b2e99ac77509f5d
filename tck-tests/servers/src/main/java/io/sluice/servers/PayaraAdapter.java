package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

final class PayaraAdapter implements ServerAdapter {
    private static final String ARTIFACT = "fish.payara.extras:payara-micro:7.2026.11:jar";
    private static final String PRE_BOOT_COMMANDS = """
            set configs.config.server-config.network-config.network-listeners.network-listener.http-listener.address=127.0.0.1
            set configs.config.server-config.admin-service.das-config.autodeploy-enabled=true
            set configs.config.server-config.admin-service.das-config.autodeploy-polling-interval-in-seconds=1
            set configs.config.server-config.admin-service.das-config.autodeploy-retry-timeout=0
            """;
    private static final String LOGGING_PROPERTIES = """
            handlers=java.util.logging.ConsoleHandler
            java.util.logging.ConsoleHandler.encoding=UTF-8
            java.util.logging.ConsoleHandler.formatter=java.util.logging.SimpleFormatter
            java.util.logging.SimpleFormatter.format=%1$tT,%1$tL %4$s [%3$s] %5$s%6$s%n
            .level=INFO
            javax.enterprise.system.tools.deployment.common.level=WARNING
            javax.enterprise.system.tools.deployment.dol.level=WARNING
            """;

    @Override
    public List<String> prepareInstance(Path baseDirectory, int port, UnaryOperator<String> configPatch)
            throws IOException {
        Path commands = Files.writeString(baseDirectory.resolve("pre-boot.txt"), configPatch.apply(PRE_BOOT_COMMANDS));
        return List.of(
                "-jar",
                DistributionCache.fetchDistribution(ARTIFACT).toString(),
                "--nohazelcast",
                "--disablephonehome",
                "--logproperties",
                Files.writeString(baseDirectory.resolve("plain-log.properties"), LOGGING_PROPERTIES)
                        .toString(),
                "--port",
                Integer.toString(port),
                "--rootdir",
                baseDirectory.toString(),
                "--prebootcommandfile",
                commands.toString());
    }

    @Override
    public String getReadyMessage() {
        return " ready in ";
    }

    @Override
    public Path getDeploymentDirectory(Path baseDirectory) {
        return baseDirectory.resolve("autodeploy");
    }

    @Override
    public DeploymentState readDeploymentState(Path archive, String log) {
        return new DeploymentMarkers("_deployed", "_deployFailed", "_undeployed").readState(archive);
    }

    /** Payara sometimes retries a failed deployment immediately, and the retry may miss the original error. */
    @Override
    public boolean hasFailedFirstAttempt(String log) {
        int selectionIndex = log.indexOf("NCLS-DEPLOYMENT-02027");
        return selectionIndex >= 0 && log.indexOf("NCLS-DEPLOYMENT-02036", selectionIndex) >= 0;
    }
}
