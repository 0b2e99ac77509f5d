package io.sluice.suite.attributes;

import io.sluice.Call;
import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import jakarta.annotation.security.DeclareRoles;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.ext.Provider;
import java.io.IOException;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Resources for rules that read each attribute. */
public final class AttributesApp {
    private AttributesApp() {}

    public record Tenant(String id) {}

    public record Order(Tenant tenant, Map<String, String> labels) {}

    @Path("by")
    @Produces("text/plain")
    @DeclareRoles({"plan-free", "plan-gold"})
    @ApplicationScoped
    public static class Endpoints {
        @Inject
        InnerBean innerBean;

        @Inject
        OuterBean outerBean;

        @Inject
        Sluice sluice;

        @Inject
        Call call;

        @GET
        @Path("attribute/{attribute}/{id}")
        public String getByAttribute() {
            return "ok";
        }

        @GET
        @Path("before-auth")
        public String getBeforeAuthentication() {
            return "ok";
        }

        @GET
        @Path("user/{rule}")
        public String getByUser() {
            return "ok";
        }

        @GET
        @Path("value")
        public String getAttributeValues(@QueryParam("attribute") String attribute) {
            return String.join("|", call.values(attribute));
        }

        @GET
        @Path("order/{tenant}/{region}")
        public String placeOrder(@PathParam("tenant") String tenant, @PathParam("region") String region) {
            return innerBean.placeOrder(
                    new Order(tenant.equals("none") ? null : new Tenant(tenant), Map.of("region", region)));
        }

        @GET
        @Path("items")
        public String checkItems(@QueryParam("item") List<String> items) {
            return innerBean.checkItems(items);
        }

        @GET
        @Path("nested/{shop}")
        public String callNested() {
            return innerBean.callNested();
        }

        @GET
        @Path("pooled")
        public String callOnPool() {
            return outerBean.callOnPool();
        }

        @GET
        @Path("via/{caller}")
        public String callVia(@PathParam("caller") String caller) {
            return caller.equals("report") ? outerBean.createReport() : outerBean.checkOut();
        }

        @GET
        @Path("admin")
        public String callAsAdmin() {
            return outerBean.checkOut();
        }

        @GET
        @Path("programmatic")
        public String callProgrammaticGuard() {
            return sluice.guard("programmatic").call(call, () -> "ok");
        }
    }

    @ApplicationScoped
    public static class OuterBean {
        @Inject
        InnerBean innerBean;

        @Guarded("report")
        public String createReport() {
            return innerBean.queryDatabase();
        }

        @Guarded("checkout")
        public String checkOut() {
            return innerBean.queryDatabase();
        }

        @Guarded("pooled")
        public String callOnPool() {
            return innerBean.callInsidePool();
        }
    }

    @ApplicationScoped
    public static class InnerBean {
        @Guarded("order")
        public String placeOrder(Order order) {
            return "ok";
        }

        @Guarded("items")
        public String checkItems(List<String> items) {
            return "ok";
        }

        @Guarded("nested")
        public String callNested() {
            return "ok";
        }

        @Guarded("inside-pool")
        public String callInsidePool() {
            return "ok";
        }

        @Guarded("database")
        public String queryDatabase() {
            return "ok";
        }

        @Guarded(value = "from-servlet", onReject = "handleRejection")
        public String callFromServlet() {
            return "ok";
        }

        String handleRejection() {
            return "rejected";
        }
    }

    @Named("realm")
    @ApplicationScoped
    public static class RealmResolver implements Function<Call, String> {
        @Override
        public String apply(Call call) {
            String user = call.value("principal");
            return user.substring(user.indexOf('@'));
        }
    }

    @WebServlet("/servlet")
    public static class PlainServlet extends HttpServlet {
        private static final long serialVersionUID = 1L;

        @Inject
        InnerBean innerBean;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print(innerBean.callFromServlet());
        }
    }

    /** Declares no priority, like many authentication filters. */
    @Provider
    public static class AuthenticationFilter implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            String name = request.getHeaderString("User");
            if ("unauthorized".equals(name)) {
                request.abortWith(Response.status(403).entity("no").build());
            } else if (name != null) {
                request.setSecurityContext(new TestSecurityContext(name, request.getHeaderString("Role")));
            }
        }
    }

    record TestSecurityContext(String name, String role) implements SecurityContext {
        @Override
        public Principal getUserPrincipal() {
            return () -> name;
        }

        @Override
        public boolean isUserInRole(String expectedRole) {
            return expectedRole.equals(role);
        }

        @Override
        public boolean isSecure() {
            return false;
        }

        @Override
        public String getAuthenticationScheme() {
            return "test";
        }
    }
}
