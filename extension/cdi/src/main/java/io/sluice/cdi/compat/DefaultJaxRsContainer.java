package io.sluice.cdi.compat;

import io.sluice.jaxrs.JaxRsContainer;
import io.sluice.runtime.outcome.ExceptionInfo;
import io.sluice.runtime.spi.HttpStatusReader;
import jakarta.ws.rs.container.ContainerRequestContext;
import org.jspecify.annotations.Nullable;

/** Implements {@link JaxRsContainer} for Jersey and RESTEasy. */
record DefaultJaxRsContainer(ResourceClassValidator validator, HttpStatusReader statusReader)
        implements JaxRsContainer {
    @Override
    public void validateResourceClass(Class<?> resourceClass) {
        validator.validateResourceClass(resourceClass);
    }

    /** Jersey passes its own WADL and {@code OPTIONS} resources to dynamic features. */
    @Override
    @Workaround(
            servers = {"Payara 7", "Jersey 4"},
            test = "discovery.ResourceDiscoveryIT")
    public boolean isBuiltInResource(Class<?> resourceClass) {
        return resourceClass.getName().startsWith("org.glassfish.jersey.");
    }

    @Override
    public @Nullable String findPeerAddress() {
        return OptionalApi.SERVLET.isPresent() ? ServletRequestBean.findPeerAddress() : null;
    }

    @Override
    public @Nullable ExceptionInfo findMappedException(
            ContainerRequestContext request,
            int status,
            @Nullable Throwable reportedException,
            boolean countsFailures) {
        return MappedExceptionFinder.findException(request, status, reportedException, countsFailures, statusReader);
    }
}
