package io.sluice.jaxrs;

import io.sluice.runtime.http.RequestLifecycle;

/** The names of the JAX-RS request properties that the filters share. */
final class RequestProperties {
    /** Holds the request's {@link RequestLifecycle}. */
    static final String LIFECYCLE = RequestLifecycle.class.getName();

    private RequestProperties() {}
}
