package io.sluice.console.edit;

import io.sluice.spi.ClusterStoreException;
import io.sluice.spi.ClusterView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stores each edit as one entry of the cluster store, whose clock expires it on all nodes at the same time. */
final class ClusterEditRepository implements EditRepository {
    private final ClusterView cluster;
    private ClusterView.@Nullable Edits cachedEntries;
    private EditSet cachedEdits = EditSet.EMPTY;

    ClusterEditRepository(ClusterView cluster) {
        this.cluster = cluster;
    }

    ClusterView getCluster() {
        return cluster;
    }

    @Override
    public EditSet readEdits() {
        return decodeEntries(cluster.getCachedEdits());
    }

    @Override
    public Transaction beginTransaction() {
        ClusterView.Edits entries = callStore(cluster::readEdits);
        EditSet snapshot = decodeEntries(entries);
        return new Transaction(snapshot, updated -> {
            Set<String> deletedIds = new HashSet<>(entries.byRule().keySet());
            updated.edits().forEach(edit -> deletedIds.remove(edit.getId()));
            List<StoredEdit> addedEdits = new ArrayList<>(updated.edits());
            addedEdits.removeAll(new HashSet<>(snapshot.edits()));
            Map<String, String> textsById = new HashMap<>();
            addedEdits.forEach(edit -> textsById.put(edit.getId(), EditCodec.encodeEdits(new EditSet(List.of(edit)))));
            // All edits of one request have the same TTL.
            Duration ttl = addedEdits.isEmpty() ? null : computeTtl(addedEdits.getFirst());
            return callStore(() -> cluster.writeEdits(entries, textsById, ttl, deletedIds));
        });
    }

    private EditSet decodeEntries(ClusterView.Edits entries) {
        if (!entries.equals(cachedEntries)) {
            List<StoredEdit> edits = new ArrayList<>();
            entries.byRule().forEach((editId, entry) -> {
                try {
                    EditCodec.decodeEdits(entry.text())
                            .edits()
                            .forEach(edit -> edits.add(edit.withExpiry(entry.expiresAt())));
                } catch (IllegalArgumentException e) {
                    throw new EditRepositoryException(
                            "Edit " + editId + " in the cluster store cannot be read: " + e.getMessage(), e);
                }
            });
            cachedEdits = new EditSet(edits);
            cachedEntries = entries;
        }
        return cachedEdits;
    }

    private static @Nullable Duration computeTtl(StoredEdit edit) {
        return edit.createdAt() == null || edit.expiresAt() == null
                ? null
                : Duration.between(edit.createdAt(), edit.expiresAt());
    }

    private static <T> T callStore(Supplier<T> operation) {
        try {
            return operation.get();
        } catch (ClusterStoreException e) {
            throw new EditRepositoryException(String.valueOf(e.getMessage()), e);
        }
    }
}
