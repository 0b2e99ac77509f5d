package io.sluice.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Builds a WAR, EAR or JAR from classes and libraries on the class path. */
public final class Archive {
    private final String fileName;
    private final String classDirectory;
    private final String libraryDirectory;
    private final Map<String, byte[]> entries = new TreeMap<>();

    private Archive(String fileName, String classDirectory, String libraryDirectory) {
        this.fileName = fileName;
        this.classDirectory = classDirectory;
        this.libraryDirectory = libraryDirectory;
    }

    /** Creates an empty WAR whose context root is {@code name}. */
    public static Archive createWar(String name) {
        return new Archive(name + ".war", "WEB-INF/classes/", "WEB-INF/lib/");
    }

    /** Creates an empty EAR, to which the caller adds {@link #addModule modules} and libraries. */
    public static Archive createEar(String name) {
        return new Archive(name + ".ear", "", "lib/");
    }

    /** Creates an empty JAR, for use as a module or a library of another archive. */
    public static Archive createJar(String name) {
        return new Archive(name + ".jar", "", "");
    }

    /** Adds {@code types} and their nested classes. */
    public Archive addClasses(Class<?>... types) {
        for (Class<?> type : types) {
            String path = type.getName().replace('.', '/');
            copyEntries(type, name -> name.equals(path + ".class") || name.startsWith(path + "$"));
        }
        return this;
    }

    /** Adds the classes and resources under the package of {@code type}, from the same class path entry. */
    public Archive addPackageOf(Class<?> type) {
        String packagePath = type.getPackageName().replace('.', '/') + "/";
        return copyEntries(type, name -> name.startsWith(packagePath));
    }

    /** Adds a UTF-8 file at {@code path}, relative to the archive's root, such as {@code WEB-INF/web.xml}. */
    public Archive addTextFile(String path, String content) {
        return addFile(path, content.getBytes(UTF_8));
    }

    /** Adds a file at {@code path}, relative to the archive's root. */
    public Archive addFile(String path, byte[] content) {
        entries.put(path, content);
        return this;
    }

    /** Adds a UTF-8 file to the archive's class path. */
    public Archive addResource(String path, String content) {
        return addTextFile(classDirectory + path, content);
    }

    /** Adds {@code META-INF/microprofile-config.properties}. */
    public Archive addConfig(String properties) {
        return addResource("META-INF/microprofile-config.properties", properties);
    }

    /** Adds {@code sluice-cdi} and the Sluice jars that it depends on, which must be on the caller's class path. */
    public Archive addSluice() {
        return addLibraryOf("io.sluice.cdi.Guarded")
                .addLibraryOf("io.sluice.jaxrs.SluiceFeature")
                .addLibraryOf("io.sluice.servlet.SluiceFilter")
                .addLibraryOf("io.sluice.runtime.SluiceRuntime")
                .addLibraryOf("io.sluice.Sluice");
    }

    /** Adds {@code sluice-console} and its dependencies other than those of {@link #addSluice()}. */
    public Archive addSluiceConsole() {
        return addLibraryOf("io.sluice.console.bootstrap.ConsoleInitializer")
                .addLibraryOf("io.sluice.sentinel.SentinelJson")
                .addLibraryOf("tools.jackson.core.JsonParser");
    }

    /** Adds {@code sluice-redis} and its dependencies other than those of {@link #addSluice()}. */
    public Archive addSluiceRedis() {
        List.of(
                        "io.sluice.redis.RedisProvider",
                        "io.lettuce.core.RedisClient",
                        "io.netty.buffer.ByteBuf",
                        "io.netty.channel.Channel",
                        "io.netty.channel.unix.UnixChannel",
                        "io.netty.handler.codec.ByteToMessageDecoder",
                        "io.netty.handler.codec.dns.DnsQuery",
                        "io.netty.handler.ssl.SslHandler",
                        "io.netty.resolver.AddressResolver",
                        "io.netty.resolver.dns.DnsNameResolver",
                        "io.netty.util.Timer",
                        "org.reactivestreams.Publisher",
                        "reactor.core.publisher.Mono")
                .forEach(this::addLibraryOf);
        return this;
    }

    /** Like {@link #addLibraryOf(Class)}, for a class that the caller cannot reference. */
    public Archive addLibraryOf(String className) {
        return addLibrary(ClassPathEntry.findByClassName(className));
    }

    /** Adds the jar that contains {@code type}, or its class directory if the build has not packaged it yet. */
    public Archive addLibraryOf(Class<?> type) {
        return addLibrary(ClassPathEntry.of(type));
    }

    private Archive addLibrary(ClassPathEntry origin) {
        Archive jar = createJar(origin.getJarName());
        jar.entries.putAll(origin.readFiles(_ -> true));
        return addLibrary(jar);
    }

    /** Adds a library. */
    public Archive addLibrary(Archive jar) {
        return addFile(libraryDirectory + jar.fileName, jar.toZip());
    }

    /** Adds a WAR or an EJB jar to an EAR. */
    public Archive addModule(Archive module) {
        return addFile(module.fileName, module.toZip());
    }

    /** Writes the archive into {@code directory}, and returns the file's path. */
    public Path writeTo(Path directory) {
        try {
            return Files.write(Files.createDirectories(directory).resolve(fileName), toZip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String getBaseName(Path archive) {
        return archive.getFileName().toString().replaceFirst("\\.[^.]*$", "");
    }

    private Archive copyEntries(Class<?> type, Predicate<String> nameFilter) {
        ClassPathEntry.of(type)
                .readFiles(nameFilter)
                .forEach((name, content) -> addFile(classDirectory + name, content));
        return this;
    }

    private byte[] toZip() {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.setLevel(Deflater.BEST_SPEED);
            for (String directory : listDirectories()) {
                zip.putNextEntry(new ZipEntry(directory));
            }
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    // Servers find a directory only if the zip has an entry for it.
    private Set<String> listDirectories() {
        Set<String> directories = new LinkedHashSet<>();
        for (String name : entries.keySet()) {
            for (int slashIndex = name.indexOf('/'); slashIndex >= 0; slashIndex = name.indexOf('/', slashIndex + 1)) {
                directories.add(name.substring(0, slashIndex + 1));
            }
        }
        return directories;
    }
}
