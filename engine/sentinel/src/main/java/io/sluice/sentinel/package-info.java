/**
 * Translates Alibaba Sentinel's rule JSON to and from Sluice's properties.
 *
 * <p>{@code JsonCodec} reads a file into {@code SentinelEntry} objects. {@code EntryTranslator} passes each entry to the
 * translator of its {@code EntryKind}, which returns {@code RuleDraft} objects, and {@code RuleIdGenerator} names them.
 * {@code RuleExport} and {@code EntryBuilder} implement the reverse direction.
 */
@NullMarked
package io.sluice.sentinel;

import org.jspecify.annotations.NullMarked;
