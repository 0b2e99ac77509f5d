package io.sluice.cdi.compat;

import io.sluice.InvalidRulesException;
import io.sluice.internal.parse.PropertyName;
import io.sluice.rule.ValidationError;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * A Sluice that serves a whole EAR reads the configuration of one class loader: the EAR's on WildFly, and one WAR's on
 * Open Liberty. A property that only another WAR sets would be ineffective.
 */
@Workaround(
        servers = {"WildFly 39", "Open Liberty 26"},
        test = "packaging.PackagingIT")
public final class EarModuleValidator implements ServletContextListener {
    @Override
    public void contextInitialized(ServletContextEvent event) {
        validateCurrentModule();
    }

    /** Throws {@link InvalidRulesException} if the module that is starting has such properties. */
    static void validateCurrentModule() {
        ClassLoader moduleLoader = Thread.currentThread().getContextClassLoader();
        ClassLoader applicationLoader = ApplicationLookup.getRuntime().applicationLoader();
        if (moduleLoader.equals(applicationLoader)) {
            return;
        }
        Set<String> visibleProperties = new HashSet<>();
        ConfigProvider.getConfig(applicationLoader)
                .getConfigSources()
                .forEach(source -> visibleProperties.addAll(source.getPropertyNames()));
        List<ValidationError> errors = new ArrayList<>();
        for (ConfigSource source : ConfigProvider.getConfig(moduleLoader).getConfigSources()) {
            source.getPropertyNames().stream()
                    .filter(property -> PropertyName.hasSluicePrefix(property) && !visibleProperties.contains(property))
                    .sorted()
                    .forEach(property -> errors.add(new ValidationError(
                            property,
                            source.getName(),
                            "is in one WAR, and not visible to the Sluice of the EAR; move it to a jar in the EAR's lib"
                                    + " directory, or move Sluice into the WAR")));
        }
        if (!errors.isEmpty()) {
            throw new InvalidRulesException(errors);
        }
    }
}
