package io.sluice.console.bootstrap;

import io.sluice.internal.parse.ConfigKey;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import java.util.EnumSet;
import java.util.Set;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** Registers the console's filter in a web application. The container loads it as a service. */
public final class ConsoleInitializer implements ServletContainerInitializer {
    /** Called by the container. */
    public ConsoleInitializer() {}

    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext context) {
        // On Payara 7, isUserInRole is false for any role that the application has not declared.
        ConfigProvider.getConfig(context.getClassLoader())
                .getOptionalValue(ConfigKey.CONSOLE_ROLE.getName(), String.class)
                .map(String::strip)
                .filter(role -> !role.isEmpty())
                .ifPresent(context::declareRoles);
        // Unlike a servlet, a filter ahead of the application's cannot conflict with a mapping or be shadowed by one.
        FilterRegistration.Dynamic filter = context.addFilter("io.sluice.console", new ConsoleFilter());
        if (filter != null) {
            filter.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), false, ConsoleFilter.BASE_PATH + "/*");
        }
    }
}
