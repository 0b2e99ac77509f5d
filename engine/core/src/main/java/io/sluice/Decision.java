package io.sluice;

/** The result of a call's admission: a {@link Permit} or a {@link Rejection}. */
public sealed interface Decision permits Permit, Rejection {}
