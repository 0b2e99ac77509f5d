package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

final class LibertyAdapter implements ServerAdapter {
    private static final String ARTIFACT = "io.openliberty:openliberty-runtime:26.0.0.3:zip";
    private static final String INSTANCE_PATH = "servers/test";
    private static final String SERVER_XML = """
            <server>
              <featureManager>
                <feature>appSecurity-5.0</feature>
                <feature>cdi-4.0</feature>
                <feature>concurrent-3.0</feature>
                <feature>enterpriseBeansLite-4.0</feature>
                <feature>jsonb-3.0</feature>
                <feature>mpConfig-3.1</feature>
                <feature>mpFaultTolerance-4.1</feature>
                <feature>mpMetrics-5.1</feature>
                <feature>mpRestClient-4.0</feature>
                <feature>mpTelemetry-2.1</feature>
                <feature>restfulWS-3.1</feature>
                <feature>servlet-6.0</feature>
              </featureManager>
              <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="${http.port}" httpsPort="-1"/>
              <applicationMonitor pollingRate="200ms"/>
              <applicationManager autoExpand="true" startTimeout="5m" stopTimeout="5m"/>
              <webContainer deferServletLoad="false"/>
              <mpMetrics authentication="false"/>
              <logging consoleLogLevel="INFO"/>
            </server>
            """;

    @Override
    public List<String> prepareInstance(Path baseDirectory, int port, UnaryOperator<String> configPatch)
            throws IOException {
        Path tools = DistributionCache.fetchDistribution(ARTIFACT).resolve("bin/tools");
        Path instance = baseDirectory.resolve(INSTANCE_PATH);
        Files.writeString(instance.resolve("server.xml"), configPatch.apply(SERVER_XML));
        Files.writeString(instance.resolve("bootstrap.properties"), "command.port=-1\nhttp.port=" + port + "\n");
        Path options = tools.resolve("../../lib/platform/java/java24.options").normalize();
        return List.of(
                "@" + options,
                "-Djava.awt.headless=true",
                "-javaagent:" + tools.resolve("ws-javaagent.jar"),
                "-jar",
                tools.resolve("ws-server.jar").toString(),
                instance.getFileName().toString());
    }

    @Override
    public Map<String, String> getEnvironment(Path baseDirectory) {
        return Map.of("WLP_USER_DIR", baseDirectory.toString());
    }

    @Override
    public String getReadyMessage() {
        return "CWWKF0011I";
    }

    @Override
    public Path getDeploymentDirectory(Path baseDirectory) {
        return baseDirectory.resolve(INSTANCE_PATH).resolve("dropins");
    }

    @Override
    public DeploymentState readDeploymentState(Path archive, String log) {
        String application = Archive.getBaseName(archive);
        if (containsMessage(log, "CWWKZ00(02E|04E|05E|12I)", application)) {
            return DeploymentState.FAILED;
        }
        if (containsMessage(log, "CWWKZ000[13]I", application)) {
            return DeploymentState.DEPLOYED;
        }
        return containsMessage(log, "CWWKZ0009I", application) ? DeploymentState.UNDEPLOYED : DeploymentState.PENDING;
    }

    private static boolean containsMessage(String log, String messageIdPattern, String application) {
        return Pattern.compile(messageIdPattern + ":.* " + Pattern.quote(application) + "[ .]")
                .matcher(log)
                .find();
    }
}
