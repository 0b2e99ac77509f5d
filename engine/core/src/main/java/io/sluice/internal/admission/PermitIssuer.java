package io.sluice.internal.admission;

/** What admitted a call: a path under its locks, or a lease. One field refers to either, which keeps a permit small. */
sealed interface PermitIssuer permits AdmissionPath, PermitLease {
    AdmissionPath getPath();
}
