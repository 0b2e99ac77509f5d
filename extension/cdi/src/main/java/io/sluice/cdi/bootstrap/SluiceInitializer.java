package io.sluice.cdi.bootstrap;

import io.sluice.cdi.compat.ApplicationLookup;
import io.sluice.cdi.compat.EarModuleValidator;
import io.sluice.servlet.SluiceFilter;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Registers {@link SluiceFilter} in each web application. The servlet container loads this class as a service. */
public final class SluiceInitializer implements ServletContainerInitializer {
    @Override
    public void onStartup(@Nullable Set<Class<?>> classes, ServletContext servletContext) {
        if (SluiceFilter.register(servletContext, ApplicationLookup::getRuntime)) {
            servletContext.addListener(new EarModuleValidator());
        }
    }
}
