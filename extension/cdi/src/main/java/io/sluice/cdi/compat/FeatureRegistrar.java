package io.sluice.cdi.compat;

import io.sluice.jaxrs.SluiceFeature;
import io.sluice.runtime.SluiceRuntime;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.ws.rs.RuntimeType;
import jakarta.ws.rs.core.Configuration;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.ext.Provider;

/**
 * Registers {@link SluiceFeature} in each JAX-RS application, which loads this class as a service. The priority is an
 * unusual number because WildFly and Open Liberty keep only one service-loaded feature for each priority.
 */
@Priority(7583)
@Workaround(
        servers = {"WildFly 39", "Open Liberty 26"},
        test = "packaging.PackagingIT")
public final class FeatureRegistrar implements Feature {
    private static final String REGISTERED_PROPERTY = FeatureRegistrar.class.getName();

    @Override
    public boolean configure(FeatureContext application) {
        Configuration configuration = application.getConfiguration();
        if (configuration.getRuntimeType() == RuntimeType.CLIENT
                || configuration.getProperty(REGISTERED_PROPERTY) != null) {
            return false;
        }
        application.property(REGISTERED_PROPERTY, true);
        // The servlet container has already validated the module, unless it ran no initializer.
        if (OptionalApi.SERVLET.isPresent() && ServletRequestBean.isAvailable()) {
            EarModuleValidator.validateCurrentModule();
        }
        SluiceRuntime runtime = ApplicationLookup.getRuntime();
        ResourceClassValidator validator =
                CDI.current().select(ResourceClassValidator.class).get();
        SluiceFeature.register(application, runtime, new DefaultJaxRsContainer(validator, runtime.statusReader()));
        return true;
    }

    /** WildFly loads no services for a WAR without an {@code Application} subclass, but scans it for providers. */
    @Provider
    @Workaround(servers = "WildFly 39", test = "packaging.PackagingIT")
    public static final class ScannedProvider implements Feature {
        @Override
        public boolean configure(FeatureContext application) {
            return new FeatureRegistrar().configure(application);
        }
    }
}
