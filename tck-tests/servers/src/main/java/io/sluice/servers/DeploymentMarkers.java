package io.sluice.servers;

import io.sluice.servers.ServerAdapter.DeploymentState;
import java.nio.file.Files;
import java.nio.file.Path;

/** The suffixes of the marker files that a server creates beside an archive to report its deployment state. */
record DeploymentMarkers(String deployedSuffix, String failedSuffix, String undeployedSuffix) {
    DeploymentState readState(Path archive) {
        if (Files.exists(Path.of(archive + failedSuffix))) {
            return DeploymentState.FAILED;
        }
        if (Files.exists(Path.of(archive + deployedSuffix))) {
            return DeploymentState.DEPLOYED;
        }
        return Files.exists(Path.of(archive + undeployedSuffix)) ? DeploymentState.UNDEPLOYED : DeploymentState.PENDING;
    }
}
