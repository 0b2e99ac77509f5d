package io.sluice.runtime.invocation;

/** One step of the invocation chain of a method that returns a stage. It never blocks. */
interface AsyncStrategy {
    /**
     * Starts this step and those after it. The result goes to the listener of {@code attempt}.
     *
     * @throws Exception only what the method threw on the current thread, before its timeout
     */
    void invoke(AsyncAttempt attempt) throws Exception;
}
