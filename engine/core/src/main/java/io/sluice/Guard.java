package io.sluice;

import io.sluice.rule.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Admits or rejects the calls to one resource. It is thread-safe, and stays valid across reloads. */
public interface Guard {
    /** An operation to guard, which may throw a checked exception of type {@code X}. */
    @FunctionalInterface
    interface Work<T extends @Nullable Object, X extends Throwable> {
        T run() throws X;
    }

    /** Returns the resource name. */
    String getName();

    /** Decides {@code call} without entering a wait queue. A cluster rule may still wait for the cluster store. */
    Decision tryEnter(Call call);

    /** As {@link #tryEnter(Call)}, for a call with no attributes. */
    default Decision tryEnter() {
        return tryEnter(Call.EMPTY);
    }

    /** As {@link #enter(Call)}, but returns a rejection instead of throwing it. */
    Decision awaitTurn(Call call);

    /**
     * Waits for admission for at most the rules' {@code max-wait}.
     *
     * @throws RejectedException if the call is rejected, or its thread is interrupted while it waits
     */
    Permit enter(Call call);

    /** As {@link #enter(Call)}, for a call with no attributes. */
    default Permit enter() {
        return enter(Call.EMPTY);
    }

    /**
     * As {@link #enter(Call)}, without blocking. A rejection fails the future with a {@link RejectedException}, and
     * cancelling the future removes the call from the wait queue. After a wait the future completes on an engine thread,
     * so submit long work to an executor.
     */
    CompletableFuture<Permit> enterAsync(Call call);

    /** As {@link #enterAsync(Call)}, for a call with no attributes. */
    default CompletableFuture<Permit> enterAsync() {
        return enterAsync(Call.EMPTY);
    }

    /** Waits for admission as {@link #enter(Call)} does, runs {@code work} and finishes the permit with its outcome. */
    default <T extends @Nullable Object, X extends Throwable> T call(Call call, Work<T, X> work) throws X {
        Permit permit = enter(call);
        T result;
        try {
            result = work.run();
        } catch (Throwable thrown) {
            permit.failure(thrown);
            throw thrown;
        }
        permit.success();
        return result;
    }

    /** As {@link #call(Call, Work)}, for a call with no attributes. */
    default <T extends @Nullable Object, X extends Throwable> T call(Work<T, X> work) throws X {
        return call(Call.EMPTY, work);
    }

    /** Returns a snapshot of this resource's statistics. */
    Stats stats();

    /** Returns the active rules of this resource, without disabled ones. It is the same instance until a reload. */
    List<Rule> getRules();

    /** Returns those of {@link #getRules()} whose {@code when} and {@code unless} match {@code call}. */
    List<Rule> getMatchingRules(Call call);

    /** Returns the remaining capacity for {@code call} of each enforced rate with {@code response.quota-headers}. */
    List<Quota> getQuotas(Call call);
}
