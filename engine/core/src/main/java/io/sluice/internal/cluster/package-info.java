/**
 * Rules with {@code scope=cluster} or {@code scope=split}: remote acquisition, outages and usage migration.
 * {@link io.sluice.internal.cluster.ClusterAdmissionController} describes the protocol.
 */
@NullMarked
package io.sluice.internal.cluster;

import org.jspecify.annotations.NullMarked;
