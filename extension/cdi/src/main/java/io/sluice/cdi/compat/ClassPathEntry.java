package io.sluice.cdi.compat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** One directory or jar of an application's classes. */
public sealed interface ClassPathEntry {
    /** Passes the bytes of each class file to {@code consumer}. */
    void readClassFiles(Consumer<byte[]> consumer) throws IOException;

    /** A directory or jar in the default file system. */
    record FileEntry(Path path) implements ClassPathEntry {
        @Override
        public void readClassFiles(Consumer<byte[]> consumer) throws IOException {
            if (Files.isDirectory(path)) {
                readTree(path, consumer);
            } else {
                try (FileSystem jar = FileSystems.newFileSystem(path)) {
                    readTree(jar.getPath("/"), consumer);
                }
            }
        }

        private static void readTree(Path root, Consumer<byte[]> consumer) throws IOException {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path classFile :
                        files.filter(file -> file.toString().endsWith(".class")).toList()) {
                    consumer.accept(Files.readAllBytes(classFile));
                }
            }
        }
    }

    /** A directory or jar in WildFly's virtual file system, where a directory's URL opens as a jar of its content. */
    @Workaround(servers = "WildFly 39", test = "discovery.ResourceDiscoveryIT")
    record VfsEntry(URL url) implements ClassPathEntry {
        @Override
        public void readClassFiles(Consumer<byte[]> consumer) throws IOException {
            try (InputStream input = url.openStream()) {
                ZipInputStream jar = input instanceof ZipInputStream zipInput ? zipInput : new ZipInputStream(input);
                for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
                    if (entry.getName().endsWith(".class")) {
                        consumer.accept(jar.readAllBytes());
                    }
                }
            }
        }
    }
}
