package io.sluice.suite.validation;

import io.sluice.cdi.Guarded;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** A resource class that some platforms intercept, although CDI never reports it to extensions. */
@Path("no-scope")
public class UnscopedResource {
    @GET
    @Guarded(onReject = "absent")
    public String get() {
        return "ok";
    }
}
