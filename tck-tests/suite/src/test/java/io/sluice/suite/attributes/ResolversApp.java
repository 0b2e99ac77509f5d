package io.sluice.suite.attributes;

import io.sluice.Call;
import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.ext.Provider;
import java.util.function.Function;

/** Resolvers that differ in how they can depend on the authenticated user. */
public final class ResolversApp {
    private ResolversApp() {}

    @Path("/")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Endpoints {
        @GET
        @Path("key")
        public String getByKey() {
            return "ok";
        }

        @GET
        @Path("catching")
        public String getByCatchingResolver() {
            return "ok";
        }

        @GET
        @Path("intercepted")
        public String getByInterceptedResolver() {
            return "ok";
        }

        @GET
        @Path("tenant")
        public String getByTenant() {
            return "ok";
        }
    }

    @Named("key")
    @ApplicationScoped
    public static class ApiKeyResolver implements Function<Call, String> {
        @Override
        public String apply(Call call) {
            return call.value("header:Api-Key");
        }
    }

    @Named("catching")
    @ApplicationScoped
    public static class CatchingResolver implements Function<Call, String> {
        @Override
        public String apply(Call call) {
            try {
                return call.value("principal").strip();
            } catch (RuntimeException _) {
                return "anonymous";
            }
        }
    }

    @Named("intercepted")
    @ApplicationScoped
    public static class InterceptedResolver implements Function<Call, String> {
        @Override
        @Guarded(fallback = "getDefaultUser")
        public String apply(Call call) {
            return call.value("principal");
        }

        String getDefaultUser(Call call, Throwable cause) {
            return "default-user";
        }
    }

    @Named("tenant")
    @ApplicationScoped
    public static class TenantResolver implements Function<Call, String> {
        @Inject
        TenantContext tenantContext;

        @Override
        public String apply(Call call) {
            return tenantContext.getTenant();
        }
    }

    @RequestScoped
    public static class TenantContext {
        private String tenant;

        public String getTenant() {
            return tenant;
        }

        public void setTenant(String name) {
            tenant = name;
        }
    }

    @Provider
    @ApplicationScoped
    public static class TenantFilter implements ContainerRequestFilter {
        @Inject
        TenantContext tenantContext;

        @Override
        public void filter(ContainerRequestContext request) {
            tenantContext.setTenant(request.getHeaderString("Tenant"));
        }
    }
}
