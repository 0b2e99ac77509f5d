package io.sluice.suite.naming;

import io.sluice.cdi.Guarded;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;

/** Endpoints that are declared in each way that JAX-RS allows. */
public final class EndpointNamingApp {
    private EndpointNamingApp() {}

    @Path("/orders/")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Orders {
        @GET
        @Path("/{id: [0-9]{1,9}}/")
        public String getOrder() {
            return "order";
        }

        @POST
        public String placeOrder() {
            return "placed";
        }

        @PUT
        public String replaceOrder() {
            return "replaced";
        }

        @Path("{id: [0-9]+}/lines")
        public Lines locateLines() {
            return new Lines();
        }

        @Path("{id: [0-9]+}/returns")
        public Lines locateReturns() {
            return new Lines();
        }

        @Path("{id: [0-9]+}/notes")
        public Object locateNotes() {
            return new Lines();
        }

        @Path("tree")
        public Node locateTree() {
            return new Node();
        }
    }

    @Produces("text/plain")
    public static class Lines {
        @GET
        @Path("{line}")
        public String getLine() {
            return "line";
        }
    }

    @Produces("text/plain")
    public static class Node {
        @GET
        public String getNode() {
            return "node";
        }

        @Path("{child}")
        public Node locateChild() {
            return new Node();
        }
    }

    public interface AnnotatedInterface {
        @GET
        @Path("first")
        @Produces("text/plain")
        String getFirst();
    }

    @Path("contract")
    @ApplicationScoped
    public static class InterfaceResource implements AnnotatedInterface {
        @Override
        public String getFirst() {
            return "first";
        }
    }

    public abstract static class AbstractResource {
        @GET
        @Path("all")
        @Produces("text/plain")
        public String listAll() {
            return "all";
        }
    }

    @Path("cats")
    @ApplicationScoped
    public static class Cats extends AbstractResource {}

    @Path("dogs")
    @ApplicationScoped
    public static class Dogs extends AbstractResource {}

    @Path("unscoped")
    @Produces("text/plain")
    public static class UnscopedResource {
        @GET
        public String getPlain() {
            return "ok";
        }

        @GET
        @Path("guarded")
        @Guarded(onReject = "handleRejection")
        public String getGuarded() {
            return "ok";
        }

        String handleRejection() {
            return "rejected";
        }
    }

    /** Has the default priority of a feature. It must not displace Sluice's feature. */
    @Priority(5000)
    public static class OtherFeature implements Feature {
        @Override
        public boolean configure(FeatureContext context) {
            return true;
        }
    }
}
