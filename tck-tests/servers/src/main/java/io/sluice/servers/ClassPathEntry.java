package io.sluice.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The jar or directory that a class was loaded from. */
record ClassPathEntry(Path location) {
    static ClassPathEntry of(Class<?> type) {
        String url = type.getProtectionDomain().getCodeSource().getLocation().toString();
        return new ClassPathEntry(Path.of(URI.create(url)));
    }

    /** Finds the entry that contains {@code className} without loading the class, whose supertypes may be absent. */
    static ClassPathEntry findByClassName(String className) {
        String classFile = className.replace('.', '/') + ".class";
        URL url = Thread.currentThread().getContextClassLoader().getResource(classFile);
        if (url == null) {
            throw new IllegalArgumentException(className + " is not on the class path; add its dependency");
        }
        // The URL is either file:<directory>/<classFile> or jar:file:<jar>!/<classFile>.
        String root = url.toString().replaceAll("^jar:|!/.*|/" + Pattern.quote(classFile) + "$", "");
        return new ClassPathEntry(Path.of(URI.create(root)));
    }

    /** Returns a jar's base name, or {@code module-classes} for the directory {@code module/target/classes}. */
    String getJarName() {
        return Files.isDirectory(location)
                ? location.getName(location.getNameCount() - 3) + "-" + location.getFileName()
                : Archive.getBaseName(location);
    }

    Map<String, byte[]> readFiles(Predicate<String> nameFilter) {
        try {
            if (Files.isDirectory(location)) {
                return readFiles(location, nameFilter);
            }
            try (FileSystem jar = FileSystems.newFileSystem(location)) {
                return readFiles(jar.getPath("/"), nameFilter);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, byte[]> readFiles(Path root, Predicate<String> nameFilter) throws IOException {
        Map<String, byte[]> files = new HashMap<>();
        for (Path file : Directories.listRecursively(root)) {
            String name = root.relativize(file).toString().replace('\\', '/');
            if (Files.isRegularFile(file) && nameFilter.test(name)) {
                files.put(name, Files.readAllBytes(file));
            }
        }
        return files;
    }
}
