package io.sluice.internal.engine;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.Ticker;
import java.time.Clock;
import java.util.function.Consumer;
import java.util.function.Function;

/** The values of a {@link Sluice.Builder}. */
public record EngineSettings(
        Rules rules,
        Ticker ticker,
        Clock wallClock,
        Consumer<Rules> validator,
        Function<Rejection, RejectedException> exceptionFactory) {}
