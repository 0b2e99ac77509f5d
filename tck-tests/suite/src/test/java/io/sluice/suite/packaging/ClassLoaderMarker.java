package io.sluice.suite.packaging;

import jakarta.enterprise.context.Dependent;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** After its first use, this class has a live instance until its class loader is collected. */
@Path("marker")
@Dependent
public class ClassLoaderMarker {
    private static final ClassLoaderMarker INSTANCE = new ClassLoaderMarker();

    @GET
    @Produces("text/plain")
    public String get() {
        return INSTANCE.toString();
    }
}
