package io.sluice.runtime.config;

import io.sluice.Rules;
import io.sluice.internal.config.ConfigResolver;
import io.sluice.internal.config.Profiles;
import io.sluice.internal.config.PropertyMerger;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.ConfigSourceReader.Query;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;

/**
 * Reads an application's config sources and rule files into a {@link ConfigSnapshot}. While their contents are
 * unchanged, it skips resolution and returns the same instance. It is not thread-safe.
 */
final class ConfigLoader {
    /** In a source that lists no names, such as JNDI, each probed property costs a failed lookup on every poll. */
    private static final int MAX_PROBED_PROPERTIES = 200;

    private static final int MAX_PASSES = 40;
    private static final Set<String> GLOBAL_PROPERTIES = Set.copyOf(Arrays.stream(ConfigKey.values())
            .filter(ConfigKey::isGlobal)
            .map(ConfigKey::getName)
            .toList());

    private record Contents(List<WatchedConfigSource.Content> sources, List<WatchedRuleFile.Content> files) {}

    private final ApplicationConfig config;
    private final Profiles profiles;
    private final List<WatchedConfigSource> sources;

    private Map<String, WatchedRuleFile> filesByName = Map.of();
    private Query query = new Query(Set.of(), GLOBAL_PROPERTIES);
    private Contents lastContents = new Contents(List.of(), List.of());
    private ConfigSnapshot snapshot = ConfigSnapshot.EMPTY;

    ConfigLoader(ApplicationConfig config) {
        this.config = config;
        profiles = new Profiles(config.profiles());
        sources = config.sources().stream()
                .map(source -> new WatchedConfigSource(source, profiles))
                .toList();
    }

    /** Reads every source on the calling thread, with no timeout. */
    ConfigSnapshot load() {
        return loadUntilComplete(source -> source.read(query));
    }

    /** Reads each source on {@code executor}, and uses the last values of one that times out. */
    ConfigSnapshot poll(ExecutorService executor) {
        return loadUntilComplete(source -> source.poll(query, executor));
    }

    /** Iterates to a fixed point, since a value can refer to further properties and files. */
    private ConfigSnapshot loadUntilComplete(Function<WatchedConfigSource, WatchedConfigSource.Content> readSource) {
        for (int pass = 0; pass < MAX_PASSES; pass++) {
            Contents contents = new Contents(
                    sources.stream().map(readSource).toList(),
                    filesByName.values().stream().map(WatchedRuleFile::read).toList());
            if (contents.equals(lastContents)) {
                break;
            }
            ConfigResolver resolver = new ConfigResolver(profiles, config.expressionsEnabled());
            snapshot = resolveContents(contents, resolver);
            lastContents = contents;
            Query previousQuery = query;
            Set<String> previousFileNames = filesByName.keySet();
            query = new Query(resolver.getReferencedNames(), collectProbedNames());
            filesByName = watchFiles(parseFileNames());
            if (query.equals(previousQuery) && filesByName.keySet().equals(previousFileNames)) {
                break;
            }
        }
        return snapshot;
    }

    private static ConfigSnapshot resolveContents(Contents contents, ConfigResolver resolver) {
        for (WatchedRuleFile.Content file : contents.files()) {
            file.errors().forEach(resolver::addError);
            resolver.addFile(file.entries());
        }
        for (WatchedConfigSource.Content content : contents.sources()) {
            resolver.addSource(
                    content.source().getOrdinal(),
                    ConfigSourceReader.createEntries(content.source(), content.values(), resolver::addError));
        }
        List<ValidationError> sourceErrors = contents.sources().stream()
                .map(WatchedConfigSource.Content::error)
                .filter(Objects::nonNull)
                .toList();
        return new ConfigSnapshot(resolver.resolve(), sourceErrors);
    }

    private Set<String> collectProbedNames() {
        Set<String> names = new HashSet<>(GLOBAL_PROPERTIES);
        snapshot.entries().stream().limit(MAX_PROBED_PROPERTIES).forEach(entry -> names.add(entry.name()));
        return names;
    }

    private List<String> parseFileNames() {
        List<ConfigEntry> entries = snapshot.entries().stream()
                .filter(entry -> PropertyMerger.isFilesProperty(entry.name()))
                .toList();
        // Errors in sluice.files are reported later, when the whole snapshot is parsed.
        return Rules.parse(entries, _ -> {}).getGlobalConfig().files();
    }

    private Map<String, WatchedRuleFile> watchFiles(List<String> fileNames) {
        Map<String, WatchedRuleFile> files = new LinkedHashMap<>();
        for (String name : fileNames) {
            files.put(name, filesByName.getOrDefault(name, new WatchedRuleFile(name, config.classLoader())));
        }
        return files;
    }
}
