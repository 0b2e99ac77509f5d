package io.sluice.suite.harness;

import io.sluice.servers.Server;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.NormalScope;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.interceptor.Interceptor;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.ext.Provider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.glassfish.grizzly.http.server.HttpHandler;
import org.glassfish.grizzly.http.server.HttpHandlerRegistration;
import org.glassfish.grizzly.http.server.HttpServer;
import org.glassfish.grizzly.http.server.NetworkListener;
import org.glassfish.grizzly.http.server.Request;
import org.glassfish.grizzly.http.server.Response;
import org.glassfish.grizzly.threadpool.ThreadPoolConfig;
import org.glassfish.jersey.grizzly2.httpserver.GrizzlyHttpContainer;
import org.glassfish.jersey.server.ContainerFactory;
import org.glassfish.jersey.server.ResourceConfig;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;
import org.jboss.weld.junit5.WeldInitiator;

/** Weld SE with Jersey on Grizzly. Each application has a separate class loader for its files. */
final class WeldHost extends Handler implements Host {
    private final Logger rootLogger = Logger.getLogger("");

    @SuppressWarnings("JdkObsolete") // Threads append concurrently.
    private final StringBuffer log = new StringBuffer();

    WeldHost() {
        Arrays.stream(rootLogger.getHandlers()).forEach(console -> console.setLevel(Level.OFF));
        rootLogger.addHandler(this);
    }

    @Override
    public DeployedApp deploy(TestApp app) {
        ClassLoader loader = createClassLoader(app.getFiles());
        return callWithClassLoader(loader, () -> {
            WeldContainer weld = startWeld(app.getAllClasses(), loader);
            try {
                HttpServer http = startJersey(app, weld, loader);
                int port = http.getListener("http").getPort();
                return new DeployedApp(URI.create("http://127.0.0.1:" + port + "/" + app.getName() + "/"), () -> {
                    http.shutdownNow();
                    weld.close();
                });
            } catch (RuntimeException e) {
                weld.close();
                throw e;
            }
        });
    }

    @Override
    public String getLog() {
        return log.toString();
    }

    @Override
    public Server getServer() {
        throw new UnsupportedOperationException("The Weld platform has no server; require Capability.SERVER");
    }

    @Override
    public JvmInspector getJvm() {
        return new JvmInspector(ProcessHandle.current());
    }

    @Override
    public void publish(LogRecord logRecord) {
        log.append(new SimpleFormatter().format(logRecord));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        rootLogger.removeHandler(this);
    }

    private static WeldContainer startWeld(List<Class<?>> classes, ClassLoader loader) {
        Weld weld = WeldInitiator.createWeld().setClassLoader(loader).skipShutdownHook();
        ServiceLoader.load(Extension.class, loader).forEach(weld::addExtension);
        classes.stream().filter(WeldHost::hasBeanDefiningAnnotation).forEach(weld::addBeanClass);
        return weld.initialize();
    }

    private static HttpServer startJersey(TestApp app, WeldContainer weld, ClassLoader loader) {
        ResourceConfig resources = new ResourceConfig();
        for (Class<?> type : app.getAllClasses()) {
            if (!type.isInterface()
                    && (type.isAnnotationPresent(Path.class) || type.isAnnotationPresent(Provider.class))) {
                resources.register(type);
            }
        }
        var jersey = ContainerFactory.createContainer(GrizzlyHttpContainer.class, resources);
        var listener = new NetworkListener("http", "127.0.0.1", 0);
        listener.getTransport()
                .setWorkerThreadPoolConfig(ThreadPoolConfig.defaultConfig()
                        .setCorePoolSize(32)
                        .setMaxPoolSize(32)
                        .setInitialClassLoader(loader));
        HttpServer http = new HttpServer();
        http.addListener(listener);
        http.getServerConfiguration()
                .addHttpHandler(
                        new RequestContextHandler(jersey, weld),
                        HttpHandlerRegistration.builder()
                                .contextPath("/" + app.getName() + "/api")
                                .build());
        try {
            http.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return http;
    }

    private static boolean hasBeanDefiningAnnotation(Class<?> type) {
        return !type.isAnnotation()
                && Arrays.stream(type.getAnnotations())
                        .map(annotation -> annotation.annotationType())
                        .anyMatch(annotation -> annotation == Dependent.class
                                || annotation == Interceptor.class
                                || annotation.isAnnotationPresent(NormalScope.class)
                                || annotation.isAnnotationPresent(Stereotype.class));
    }

    private static ClassLoader createClassLoader(Map<String, String> files) {
        try {
            var directory =
                    Files.createTempDirectory(Files.createDirectories(java.nio.file.Path.of("target", "weld")), "");
            for (var file : files.entrySet()) {
                Files.createDirectories(directory.resolve(file.getKey()).getParent());
                Files.writeString(directory.resolve(file.getKey()), file.getValue());
            }
            return new URLClassLoader(new URL[] {directory.toUri().toURL()}, WeldHost.class.getClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T callWithClassLoader(ClassLoader loader, Supplier<T> action) {
        Thread thread = Thread.currentThread();
        ClassLoader previousLoader = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return action.get();
        } finally {
            thread.setContextClassLoader(previousLoader);
        }
    }

    /** Replaces the servlet container: activates the request scope and supplies the peer address. */
    private static final class RequestContextHandler extends HttpHandler {
        private final GrizzlyHttpContainer jersey;
        private final WeldContainer weld;

        RequestContextHandler(GrizzlyHttpContainer jersey, WeldContainer weld) {
            this.jersey = jersey;
            this.weld = weld;
        }

        @Override
        public void start() {
            jersey.start();
        }

        @Override
        public void service(Request request, Response response) {
            request.setAttribute("io.sluice.peer", request.getRemoteAddr());
            RequestContextController scope =
                    weld.select(RequestContextController.class).get();
            scope.activate();
            try {
                jersey.service(request, response);
            } finally {
                scope.deactivate();
            }
        }

        @Override
        public void destroy() {
            jersey.destroy();
        }
    }
}
