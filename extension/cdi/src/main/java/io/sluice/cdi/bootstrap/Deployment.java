package io.sluice.cdi.bootstrap;

import io.sluice.InvalidRulesException;
import io.sluice.Sluice;
import io.sluice.cdi.compat.ApplicationLookup;
import io.sluice.cdi.compat.OptionalApi;
import io.sluice.cdi.config.MicroProfileConfigAdapter;
import io.sluice.cdi.discovery.ApplicationModelBuilder;
import io.sluice.cdi.discovery.DiscoveredTypes;
import io.sluice.cdi.interceptor.DefaultGuardRegistry;
import io.sluice.cdi.platform.CdiBeanResolver;
import io.sluice.cdi.platform.CdiContextPropagator;
import io.sluice.cdi.platform.EjbRejectedException;
import io.sluice.cdi.platform.JtaTransactionSupport;
import io.sluice.jaxrs.JaxRsStatusReader;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.spi.HttpStatusReader;
import io.sluice.runtime.spi.TransactionSupport;
import io.sluice.runtime.validation.ApplicationValidator;
import jakarta.enterprise.inject.spi.BeanManager;
import org.eclipse.microprofile.config.ConfigProvider;

/** Sluice in one application, from deployment to undeployment. */
record Deployment(
        RuleManager ruleManager,
        SluiceRuntime runtime,
        DefaultGuardRegistry guardRegistry,
        CdiBeanResolver beanResolver)
        implements AutoCloseable {
    /** Loads the rules and starts the engine, or throws {@link InvalidRulesException} with all validation errors. */
    static Deployment start(DiscoveredTypes types, BeanManager beanManager) {
        ClassLoader classLoader = ApplicationLookup.getClassLoader();
        var beanResolver = new CdiBeanResolver(beanManager);
        var modelBuilder = new ApplicationModelBuilder(types, beanResolver, classLoader);
        var validator = new ApplicationValidator(modelBuilder.build(), modelBuilder::scanNext);
        RuleManager ruleManager = RuleManager.start(
                MicroProfileConfigAdapter.adapt(ConfigProvider.getConfig(classLoader), classLoader),
                validator::validate,
                Sluice.builder().exceptionFactory(EjbRejectedException::new));
        validator.logRuleTable(ruleManager.getSluice().rules());
        SluiceRuntime runtime = SluiceRuntime.create(
                ruleManager.getSluice(),
                classLoader,
                types.getDeclaredRoles(),
                beanResolver,
                new CdiContextPropagator(beanManager),
                OptionalApi.TRANSACTIONS.isPresent()
                        ? new JtaTransactionSupport(beanResolver)
                        : TransactionSupport.NONE,
                OptionalApi.REST.isPresent() ? new JaxRsStatusReader() : HttpStatusReader.NONE);
        return new Deployment(
                ruleManager, runtime, new DefaultGuardRegistry(runtime, beanManager, types), beanResolver);
    }

    @Override
    public void close() {
        ruleManager.close();
        runtime.executors().close();
        beanResolver.close();
    }
}
