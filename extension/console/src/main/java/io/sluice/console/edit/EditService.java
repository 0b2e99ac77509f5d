package io.sluice.console.edit;

import io.sluice.InvalidRulesException;
import io.sluice.Sluice;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.RuleEdit;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.config.SupersededOverride;
import io.sluice.spi.ClusterView;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the active edits equal to the edits in the repository. An edit is validated, then stored, and only then
 * activated.
 *
 * <p>This object's monitor serializes all access to the repository, and is acquired before the lock of
 * {@link RuleManager}. Concurrent writes by other nodes are detected at commit, and the transaction is retried.
 */
public final class EditService {
    private static final int MAX_EDITS_PER_RULE = 50;
    private static final int MAX_COMMIT_ATTEMPTS = 20;

    private final RuleManager ruleManager;
    private final Sluice sluice;
    private final Clock clock;
    private @Nullable ClusterEditRepository clusterRepository;
    private @Nullable FileEditRepository fileRepository;
    private volatile EditSet storedEdits = EditSet.EMPTY;
    private volatile @Nullable String repositoryError;

    public EditService(RuleManager ruleManager, Clock clock) {
        this.ruleManager = ruleManager;
        this.clock = clock;
        sluice = ruleManager.getSluice();
    }

    /** Returns whether a cluster store or {@code sluice.console.store} is configured. */
    public boolean hasRepository() {
        return sluice.monitor().getCluster() != null || getConfiguredFileName() != null;
    }

    /** Returns the edits that were last read or written, including quarantined ones. */
    public EditSet getStoredEdits() {
        return storedEdits;
    }

    /** Returns why the last poll of the repository failed, or null if it succeeded. */
    public @Nullable String getRepositoryError() {
        return repositoryError;
    }

    /** Applies expirations, other nodes' edits and manual changes. A read error is logged and recorded, not thrown. */
    public synchronized void pollRepository() {
        try {
            activateEdits(hasRepository() ? resolveRepository().readEdits() : EditSet.EMPTY);
            repositoryError = null;
        } catch (EditRepositoryException e) {
            if (!Objects.equals(e.getMessage(), repositoryError)) {
                AuditLog.logWarning(
                        e.getMessage() + ". The edits last read remain active, and new edits are rejected.");
            }
            repositoryError = e.getMessage();
            activateEdits(storedEdits.withoutExpired(clock.instant()));
        }
    }

    /** Returns the errors that {@link #commitEdit} would throw, and changes nothing. */
    public List<ValidationError> validateEdit(EditRequest request) {
        EditSet snapshot = storedEdits;
        EditSet updated = applyRequest(snapshot, request);
        List<ValidationError> quarantineErrors = findQuarantineErrors(request, snapshot, updated);
        return quarantineErrors.isEmpty() ? ruleManager.validateEdits(updated.mergeAllEdits()) : quarantineErrors;
    }

    /** Stores and activates an edit, or throws {@link InvalidRulesException} or {@link EditRepositoryException}. */
    public void commitEdit(EditRequest request) {
        commitEdit(() -> request);
    }

    /** Commits an edit that depends on the active rules. {@code requestSupplier} runs again after each conflict. */
    public void commitEdit(Supplier<EditRequest> requestSupplier) {
        AtomicReference<EditRequest> committedRequest = new AtomicReference<>();
        runTransaction(snapshot -> {
            EditRequest request = requestSupplier.get();
            committedRequest.set(request);
            EditSet updated = applyRequest(snapshot, request);
            List<ValidationError> quarantineErrors = findQuarantineErrors(request, snapshot, updated);
            if (!quarantineErrors.isEmpty()) {
                throw new InvalidRulesException(quarantineErrors);
            }
            return updated;
        });
        logEdit(Objects.requireNonNull(committedRequest.get()));
    }

    /** Deletes all edits of a rule. */
    public void deleteEdits(String ruleId, String author) {
        runTransaction(snapshot -> snapshot.withoutRule(ruleId));
        AuditLog.logInfo("Edits of rule '" + ruleId + "' deleted by " + author);
    }

    private static void logEdit(EditRequest request) {
        String action = (request.replacesRules() ? "replaced" : "changed")
                + (request.ttl() == null ? "" : " for " + request.ttl());
        request.propertiesByRuleId()
                .forEach((ruleId, properties) -> AuditLog.logInfo("Rule '" + ruleId + "' " + action + " by "
                        + request.author() + ": " + AuditLog.formatProperties(properties)));
    }

    private synchronized void runTransaction(UnaryOperator<EditSet> updateFunction) {
        for (int attempt = 1; ; attempt++) {
            EditRepository.Transaction transaction = resolveRepository().beginTransaction();
            // Activates other writers' edits first, so that one that is invalid on this node does not fail this
            // request.
            activateEdits(transaction.snapshot());
            EditSet updated = updateFunction.apply(transaction.snapshot());
            if (updated.equals(transaction.snapshot())) {
                return;
            }
            try {
                var superseded = ruleManager.commitEdits(updated.mergeAllEdits(), findNewEdits(updated), () -> {
                    if (!transaction.tryCommit(updated)) {
                        throw new ConcurrentEditException();
                    }
                });
                recordActivatedEdits(updated, superseded);
                return;
            } catch (ConcurrentEditException e) {
                if (attempt == MAX_COMMIT_ATTEMPTS) {
                    throw new EditRepositoryException(
                            "The edit conflicted with other nodes' edits " + attempt + " times; retry the request", e);
                }
            }
        }
    }

    /** Returns the errors of quarantined edits resent unchanged, which {@link RuleManager#validateEdits} skips. */
    private List<ValidationError> findQuarantineErrors(EditRequest request, EditSet snapshot, EditSet updated) {
        Map<String, List<ValidationError>> errorsByRuleId =
                ruleManager.getStatus().quarantinedEdits();
        return request.propertiesByRuleId().keySet().stream()
                .filter(ruleId -> updated.mergeEdits(ruleId).equals(snapshot.mergeEdits(ruleId)))
                .flatMap(ruleId -> errorsByRuleId.getOrDefault(ruleId, List.of()).stream())
                .toList();
    }

    private EditSet applyRequest(EditSet snapshot, EditRequest request) {
        Instant now = clock.instant();
        Instant expiresAt = request.ttl() == null ? null : now.plus(request.ttl());
        EditSet updated = snapshot;
        for (var entry : request.propertiesByRuleId().entrySet()) {
            String ruleId = entry.getKey();
            int sequenceNumber = updated.getNextSequenceNumber(ruleId);
            updated = updated.withEdit(new StoredEdit(
                    ruleId,
                    sequenceNumber,
                    request.replacesRules(),
                    entry.getValue(),
                    request.author(),
                    now,
                    expiresAt));
            if (updated.getEditsOf(ruleId).size() > MAX_EDITS_PER_RULE) {
                String message =
                        "the rule has the maximum of " + MAX_EDITS_PER_RULE + " unexpired edits; delete them first";
                throw new InvalidRulesException(
                        List.of(new ValidationError("sluice.rule." + ruleId, EditSet.ORIGIN, message)));
            }
        }
        return updated;
    }

    private void activateEdits(EditSet edits) {
        if (!edits.equals(storedEdits)) {
            recordActivatedEdits(edits, ruleManager.restoreEdits(edits.mergeAllEdits(), findNewEdits(edits)));
        }
    }

    /** Returns those of {@code edits} that are not in {@link #storedEdits}. */
    private List<RuleEdit> findNewEdits(EditSet edits) {
        // A sequence number is reused after a deletion, so the identity of an edit includes its creation time.
        Set<String> previousIds = new HashSet<>();
        storedEdits.edits().forEach(edit -> previousIds.add(edit.getId() + edit.createdAt()));
        return edits.edits().stream()
                .filter(edit -> !previousIds.contains(edit.getId() + edit.createdAt()))
                .map(StoredEdit::toRuleEdit)
                .toList();
    }

    private void recordActivatedEdits(EditSet edits, List<SupersededOverride> supersededOverrides) {
        storedEdits = edits;
        for (SupersededOverride override : supersededOverrides) {
            InvalidRulesException failure = override.failure();
            if (failure == null) {
                AuditLog.logInfo("An edit of rule '" + override.ruleId() + "' reverted the application's override of "
                        + override.properties());
            } else {
                AuditLog.logWarning("The application's override of rule '" + override.ruleId()
                        + "' cannot be reverted and remains active: " + failure.getMessage());
            }
        }
    }

    private EditRepository resolveRepository() {
        ClusterView cluster = sluice.monitor().getCluster();
        String fileName = getConfiguredFileName();
        if (cluster != null) {
            if (clusterRepository == null || !clusterRepository.getCluster().equals(cluster)) {
                clusterRepository = new ClusterEditRepository(cluster);
                if (fileName != null) {
                    AuditLog.logWarning("sluice.console.store (" + fileName
                            + ") is ignored: edits are stored in the cluster store");
                }
            }
            return clusterRepository;
        }
        if (fileName == null) {
            throw new EditRepositoryException("sluice.console.store is no longer set", null);
        }
        if (fileRepository == null || !fileRepository.getFileName().equals(fileName)) {
            fileRepository = new FileEditRepository(fileName, clock);
        }
        return fileRepository;
    }

    private @Nullable String getConfiguredFileName() {
        return sluice.rules().getGlobalConfig().console().editRepository();
    }

    @SuppressWarnings("serial") // It never leaves runTransaction, except as a cause.
    private static final class ConcurrentEditException extends RuntimeException {}
}
