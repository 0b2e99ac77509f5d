package io.sluice.internal.queue;

import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.AdmissionPath;

/** Chooses how a waiter is evaluated. A reload can give a waiter a path that needs another kind of attempt. */
@FunctionalInterface
public interface AttemptSelector {
    /** Returns {@code current} if it can evaluate {@code path}, and otherwise a new attempt. */
    AdmissionAttempt selectAttempt(AdmissionPath path, AdmissionAttempt current);
}
