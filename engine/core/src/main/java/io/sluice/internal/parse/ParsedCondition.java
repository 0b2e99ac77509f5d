package io.sluice.internal.parse;

import io.sluice.internal.match.ConditionValue;
import io.sluice.rule.Attribute;
import java.util.List;

/** A condition as it is written, before aliases and {@code ignore-case} are applied. */
record ParsedCondition(Attribute attribute, List<ConditionValue> values) {}
