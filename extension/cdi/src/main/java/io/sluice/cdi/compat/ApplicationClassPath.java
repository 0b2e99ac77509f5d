package io.sluice.cdi.compat;

import java.io.File;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Lists an application's class path, for which there is no portable API. */
public final class ApplicationClassPath {
    private static final Logger LOGGER = System.getLogger("io.sluice");

    private ApplicationClassPath() {}

    /**
     * Returns the directories and then the jars of {@code classLoader}. The list is empty if they cannot be determined,
     * as for an EAR, whose class loader does not see its WARs.
     */
    public static List<ClassPathEntry> listEntries(ClassLoader classLoader) {
        if (classLoader instanceof URLClassLoader || classLoader.equals(ClassLoader.getSystemClassLoader())) {
            return createFileEntries(listPaths(classLoader));
        }
        try {
            List<URL> roots = Collections.list(classLoader.getResources(""));
            List<ClassPathEntry> vfsEntries = listVfsEntries(roots);
            return vfsEntries.isEmpty() ? listExpandedWarEntries(roots) : vfsEntries;
        } catch (IOException e) {
            LOGGER.log(Level.DEBUG, "Sluice cannot list the class path of " + classLoader, e);
            return List.of();
        }
    }

    /** WildFly reports each directory and jar of a WAR as a {@code vfs:} URL. */
    @Workaround(servers = "WildFly 39", test = "discovery.ResourceDiscoveryIT")
    private static List<ClassPathEntry> listVfsEntries(List<URL> roots) {
        List<URL> vfsRoots =
                roots.stream().filter(url -> url.getProtocol().equals("vfs")).toList();
        if (vfsRoots.stream().noneMatch(url -> url.getPath().contains("/WEB-INF/"))) {
            return List.of();
        }
        return vfsRoots.stream()
                .sorted(Comparator.comparing(url -> url.getPath().contains(".jar")))
                .<ClassPathEntry>map(ClassPathEntry.VfsEntry::new)
                .toList();
    }

    /** Liberty reports only {@code WEB-INF/classes} of an expanded WAR, and not the jars in {@code WEB-INF/lib}. */
    @Workaround(servers = "Open Liberty 26", test = "discovery.ResourceDiscoveryIT")
    private static List<ClassPathEntry> listExpandedWarEntries(List<URL> roots) throws IOException {
        Path classesDirectory = roots.stream()
                .flatMap(ApplicationClassPath::toFilePath)
                .filter(root -> root.endsWith("WEB-INF/classes"))
                .findFirst()
                .orElse(null);
        if (classesDirectory == null) {
            return List.of();
        }
        Path libDirectory = classesDirectory.resolveSibling("lib");
        try (Stream<Path> jars = Files.isDirectory(libDirectory) ? Files.list(libDirectory) : Stream.empty()) {
            return createFileEntries(Stream.concat(Stream.of(classesDirectory), jars));
        }
    }

    private static List<ClassPathEntry> createFileEntries(Stream<Path> paths) {
        return paths.filter(Files::exists)
                .sorted(Comparator.comparing(Files::isRegularFile))
                .<ClassPathEntry>map(ClassPathEntry.FileEntry::new)
                .toList();
    }

    private static Stream<Path> listPaths(ClassLoader classLoader) {
        if (classLoader.equals(ClassLoader.getSystemClassLoader())) {
            return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> !entry.isEmpty())
                    .map(Path::of);
        }
        Stream<Path> paths = classLoader instanceof URLClassLoader urlClassLoader
                ? Arrays.stream(urlClassLoader.getURLs()).flatMap(ApplicationClassPath::toFilePath)
                : Stream.empty();
        // A parent other than the system class loader belongs to the server, not to the application.
        boolean standalone = ClassLoader.getSystemClassLoader().equals(classLoader.getParent());
        return standalone ? Stream.concat(paths, listPaths(classLoader.getParent())) : paths;
    }

    /** Returns the path of a {@code file:} URL, and nothing for another protocol. */
    private static Stream<Path> toFilePath(URL url) {
        try {
            return url.getProtocol().equals("file") ? Stream.of(Path.of(url.toURI())) : Stream.empty();
        } catch (URISyntaxException _) {
            return Stream.of(Path.of(url.getPath()));
        }
    }
}
