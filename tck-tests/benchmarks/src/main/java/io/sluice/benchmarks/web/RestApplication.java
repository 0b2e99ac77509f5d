package io.sluice.benchmarks.web;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Activates JAX-RS. */
@ApplicationPath("api")
public class RestApplication extends Application {}
