package io.sluice.shop;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** A small outdoor shop. Its rules are in {@code META-INF/microprofile-config.properties}. */
@ApplicationPath("api")
public class ShopApplication extends Application {}
