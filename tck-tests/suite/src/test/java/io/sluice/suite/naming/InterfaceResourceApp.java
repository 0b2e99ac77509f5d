package io.sluice.suite.naming;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** A root resource with all annotations on its interface, as code generators produce it. */
public final class InterfaceResourceApp {
    private InterfaceResourceApp() {}

    @Path("parcels")
    public interface ParcelsApi {
        @GET
        @Produces("text/plain")
        String listParcels();
    }

    public static class Parcels implements ParcelsApi {
        @Override
        public String listParcels() {
            return "parcels";
        }
    }
}
