package io.sluice.cdi.discovery;

import io.sluice.cdi.compat.ApplicationClassPath;
import io.sluice.cdi.compat.ClassPathEntry;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.reflect.AccessFlag;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Scans class files for the JAX-RS resource classes that CDI does not report: root resources with no scope annotation,
 * on Payara and Weld SE, and the results of sub-resource locators. JAX-RS starts too late to be queried. The scan is
 * incremental, so that a directory or jar is read only if a rule needs it. All names are JVM internal names.
 */
final class ResourceClassScanner {
    private static final Logger LOGGER = System.getLogger("io.sluice");

    private final ClassLoader classLoader;
    private final Deque<ClassPathEntry> pendingEntries;
    private final boolean classPathKnown;
    private final Set<String> pathAnnotatedNames = new HashSet<>();
    private final Set<String> concreteNames = new HashSet<>();
    private final Set<String> reportedRootNames = new HashSet<>();
    private final Map<String, List<String>> directSubtypesByName = new HashMap<>();

    ResourceClassScanner(ClassLoader classLoader) {
        this.classLoader = classLoader;
        pendingEntries = new ArrayDeque<>(ApplicationClassPath.listEntries(classLoader));
        classPathKnown = !pendingEntries.isEmpty();
    }

    /** Returns false if the class path cannot be listed, in which case the scanner finds nothing. */
    boolean isClassPathKnown() {
        return classPathKnown;
    }

    /** Scans up to the next entry with new root resource classes and returns them; empty if the scan is complete. */
    List<Class<?>> scanNextRoots() {
        List<Class<?>> roots = List.of();
        while (roots.isEmpty() && !pendingEntries.isEmpty()) {
            ClassPathEntry entry = pendingEntries.removeFirst();
            try {
                entry.readClassFiles(bytes -> indexClass(ClassFile.of().parse(bytes)));
            } catch (IOException | RuntimeException e) {
                LOGGER.log(Level.DEBUG, () -> "Sluice cannot scan " + entry + " for endpoints", e);
            }
            roots = loadClasses(findConcreteNames(pathAnnotatedNames).filter(reportedRootNames::add));
        }
        return roots;
    }

    /** Returns the concrete classes scanned so far that are assignable to {@code type}. */
    List<Class<?>> findImplementations(Class<?> type) {
        return loadClasses(findConcreteNames(List.of(type.getName().replace('.', '/'))));
    }

    private void indexClass(ClassModel model) {
        String name = model.thisClass().asInternalName();
        boolean hasPath = model.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .anyMatch(annotation -> annotation.className().equalsString("Ljakarta/ws/rs/Path;"));
        if (hasPath) {
            pathAnnotatedNames.add(name);
        }
        List<String> supertypes = Stream.concat(model.superclass().stream(), model.interfaces().stream())
                .map(ClassEntry::asInternalName)
                .filter(supertype -> !supertype.startsWith("java/"))
                .toList();
        supertypes.forEach(supertype -> directSubtypesByName
                .computeIfAbsent(supertype, _ -> new ArrayList<>())
                .add(name));
        if ((hasPath || !supertypes.isEmpty()) && !model.flags().has(AccessFlag.ABSTRACT)) {
            concreteNames.add(name);
        }
    }

    /** Returns the concrete classes among {@code typeNames} and their transitive subtypes. */
    private Stream<String> findConcreteNames(Collection<String> typeNames) {
        Set<String> visited = new HashSet<>(typeNames);
        Deque<String> queue = new ArrayDeque<>(typeNames);
        while (!queue.isEmpty()) {
            directSubtypesByName.getOrDefault(queue.removeFirst(), List.of()).stream()
                    .filter(visited::add)
                    .forEach(queue::add);
        }
        return visited.stream().filter(concreteNames::contains);
    }

    private List<Class<?>> loadClasses(Stream<String> names) {
        List<Class<?>> classes = new ArrayList<>();
        names.forEach(name -> {
            try {
                Class<?> type = Class.forName(name.replace('/', '.'), false, classLoader);
                // Resolves the method signatures now, so that a missing class fails here and not in the caller.
                var _ = type.getDeclaredMethods();
                classes.add(type);
            } catch (ClassNotFoundException | LinkageError e) {
                LOGGER.log(Level.DEBUG, () -> "Sluice cannot load " + name + ", and ignores its endpoints", e);
            }
        });
        return classes;
    }
}
