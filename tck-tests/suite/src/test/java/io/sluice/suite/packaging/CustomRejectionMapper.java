package io.sluice.suite.packaging;

import io.sluice.RejectedException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;

@Provider
public class CustomRejectionMapper implements ExceptionMapper<RejectedException> {
    @Override
    public Response toResponse(RejectedException rejectedException) {
        return Response.status(509)
                .type("text/plain")
                .entity("custom " + rejectedException.rejection().rule())
                .build();
    }
}
