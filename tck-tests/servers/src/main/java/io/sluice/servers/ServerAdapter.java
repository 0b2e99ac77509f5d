package io.sluice.servers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The product-specific part of running a server. Every product deploys the archives in a watched directory. */
sealed interface ServerAdapter permits PayaraAdapter, WildFlyAdapter, LibertyAdapter {
    /** The state of an archive in the deployment directory. */
    enum DeploymentState {
        PENDING,
        DEPLOYED,
        FAILED,
        UNDEPLOYED
    }

    /** Creates an instance in the empty {@code baseDirectory}, and returns the {@code java} arguments that start it. */
    List<String> prepareInstance(Path baseDirectory, int port, UnaryOperator<String> configPatch) throws IOException;

    default Map<String, String> getEnvironment(Path baseDirectory) {
        return Map.of();
    }

    /** Returns the text that the server logs when it has started. */
    String getReadyMessage();

    Path getDeploymentDirectory(Path baseDirectory);

    /** Returns the state of {@code archive}. {@code log} is the output since the archive was added or removed. */
    DeploymentState readDeploymentState(Path archive, String log);

    /** Returns whether {@code log} shows that a running deployment failed first, and succeeded only on a retry. */
    default boolean hasFailedFirstAttempt(String log) {
        return false;
    }
}
