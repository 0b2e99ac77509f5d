package io.sluice.console.api;

import io.sluice.console.edit.EditService;
import io.sluice.console.edit.StoredEdit;
import io.sluice.console.history.MetricsHistory;
import io.sluice.console.history.ResourceSample;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.Response;
import io.sluice.runtime.config.ReloadStatus;
import io.sluice.runtime.config.RuleManager;
import io.sluice.spi.ClusterView;
import java.util.List;
import java.util.TreeMap;

/** {@code api/status}: this node's traffic, and every error that keeps the configuration or an edit inactive. */
final class StatusEndpoint {
    private final RuleManager ruleManager;
    private final MetricsHistory history;
    private final EditService editService;

    StatusEndpoint(RuleManager ruleManager, MetricsHistory history, EditService editService) {
        this.ruleManager = ruleManager;
        this.history = history;
        this.editService = editService;
    }

    Response getStatus() {
        ReloadStatus status = ruleManager.getStatus();
        List<ResourceSample> samples = history.getLatestSamples();
        ClusterView cluster = ruleManager.getSluice().monitor().getCluster();
        return Response.ofJson(new JsonFields()
                .with(
                        "enabled",
                        ruleManager.getSluice().rules().getGlobalConfig().enabled())
                .with("loadedAt", status.loadedAt())
                .with("faults", ValidationErrorJson.toJson(status.errors()))
                .with("editable", editService.hasRepository())
                .with("storeProblem", editService.getRepositoryError())
                .with("setAside", listQuarantinedEdits(status))
                .with("removed", listRemovedRuleIds(status))
                .with("resources", samples.size())
                .with("load", TrafficSummary.sumSamples(samples).toJson())
                .with("cluster", cluster == null ? null : toJson(cluster.getStatus())));
    }

    /** Returns the configured rules that an edit has removed, and that the list of active rules therefore omits. */
    private List<String> listRemovedRuleIds(ReloadStatus status) {
        return editService.getStoredEdits().edits().stream()
                .map(StoredEdit::ruleId)
                .distinct()
                .filter(id -> ruleManager.getConfiguredRules().findRule(id) != null
                        && !status.quarantinedEdits().containsKey(id))
                .filter(id -> ruleManager.getSluice().rules().findRule(id) == null)
                .toList();
    }

    private List<JsonFields> listQuarantinedEdits(ReloadStatus status) {
        var errorsByRuleId = new TreeMap<>(status.quarantinedEdits());
        return errorsByRuleId.entrySet().stream()
                .map(entry -> new JsonFields()
                        .with("id", entry.getKey())
                        .with(
                                "keys",
                                editService
                                        .getStoredEdits()
                                        .mergeEdits(entry.getKey())
                                        .properties())
                        .with("faults", ValidationErrorJson.toJson(entry.getValue())))
                .toList();
    }

    private static JsonFields toJson(ClusterView.Status status) {
        return new JsonFields()
                .with("name", status.name())
                .with("node", status.nodeId())
                .with("up", status.isAvailable())
                .with("problem", status.failureMessage())
                .with("outages", status.outageCount())
                .with("nodes", status.nodeCount());
    }
}
