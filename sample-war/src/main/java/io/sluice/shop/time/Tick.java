package io.sluice.shop.time;

/** The event that scheduled jobs observe, once a second. */
public record Tick() {}
