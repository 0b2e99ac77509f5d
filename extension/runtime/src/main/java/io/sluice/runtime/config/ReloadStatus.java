package io.sluice.runtime.config;

import io.sluice.rule.ValidationError;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The result of the latest reload, and the totals since startup.
 *
 * @param loadedAt when rules were last activated
 * @param loadCount the number of activations, including the one at startup
 * @param failedLoadCount the number of changes that were rejected as invalid
 * @param errors the errors of the current configuration and its sources; empty if all of it is active
 * @param quarantinedEdits the errors of each stored edit that is invalid and therefore not applied, by rule id
 */
public record ReloadStatus(
        Instant loadedAt,
        long loadCount,
        long failedLoadCount,
        List<ValidationError> errors,
        Map<String, List<ValidationError>> quarantinedEdits) {

    ReloadStatus withLoad(List<ValidationError> newErrors, Map<String, List<ValidationError>> newQuarantinedEdits) {
        return new ReloadStatus(Instant.now(), loadCount + 1, failedLoadCount, newErrors, newQuarantinedEdits);
    }

    ReloadStatus withFailedLoad(List<ValidationError> newErrors) {
        return new ReloadStatus(loadedAt, loadCount, failedLoadCount + 1, newErrors, quarantinedEdits);
    }
}
