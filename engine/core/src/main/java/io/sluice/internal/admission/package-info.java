/**
 * Evaluates, admits and finishes calls on this node. {@link io.sluice.internal.admission.AdmissionController} describes
 * the admission protocol, and {@link io.sluice.internal.admission.PermitLease} the lease protocol.
 */
@NullMarked
package io.sluice.internal.admission;

import org.jspecify.annotations.NullMarked;
