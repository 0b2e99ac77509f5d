package io.sluice.suite.harness;

import io.sluice.servers.Archive;
import io.sluice.suite.fixture.CallOutcomes;
import io.sluice.suite.fixture.ControlResource;
import io.sluice.suite.fixture.Latches;
import io.sluice.suite.fixture.RestApplication;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Builds a test application: JAX-RS under {@code api}, the {@link ControlResource}, Sluice, and the classes and files that the
 * test adds. The application has no {@code beans.xml}.
 */
public final class TestApp {
    private final String name;
    private final List<Class<?>> classes =
            new ArrayList<>(List.of(RestApplication.class, ControlResource.class, Latches.class, CallOutcomes.class));
    private final Map<String, String> files = new LinkedHashMap<>();
    private Consumer<Archive> warCustomizer = _ -> {};

    private TestApp(String name) {
        this.name = name;
    }

    /** Creates an application whose context root is {@code name}. */
    public static TestApp create(String name) {
        return new TestApp(name);
    }

    /** Adds {@code types} and their nested classes. */
    public TestApp withClasses(Class<?>... types) {
        classes.addAll(List.of(types));
        return this;
    }

    /** Sets {@code microprofile-config.properties}. */
    public TestApp withConfig(String properties) {
        return withFile("META-INF/microprofile-config.properties", properties);
    }

    /** Adds a file to the class path. */
    public TestApp withFile(String path, String content) {
        files.put(path, content);
        return this;
    }

    /**
     * Adds a step that modifies the WAR, for example to add a library. Weld ignores it: Weld builds no WAR, and uses
     * the whole test class path.
     */
    public TestApp customizeWar(Consumer<Archive> customizer) {
        warCustomizer = warCustomizer.andThen(customizer);
        return this;
    }

    /**
     * Returns an extension for a static {@code @RegisterExtension} field. It deploys the application before the first
     * test of the class, and undeploys it after the last.
     */
    public DeployedApp deployForAllTests() {
        return new DeployedApp(this);
    }

    /** Builds the WAR, including Sluice's jars. */
    public Archive buildWar() {
        return buildWarWithoutSluice().addSluice();
    }

    /** Builds the WAR for an EAR that has Sluice's jars in {@code lib}. */
    public Archive buildWarWithoutSluice() {
        Archive war = Archive.createWar(name).addClasses(classes.toArray(Class<?>[]::new));
        files.forEach(war::addResource);
        warCustomizer.accept(war);
        return war;
    }

    String getName() {
        return name;
    }

    Map<String, String> getFiles() {
        return files;
    }

    List<Class<?>> getAllClasses() {
        List<Class<?>> allClasses = new ArrayList<>(classes);
        for (int i = 0; i < allClasses.size(); i++) {
            allClasses.addAll(List.of(allClasses.get(i).getDeclaredClasses()));
        }
        return allClasses;
    }
}
