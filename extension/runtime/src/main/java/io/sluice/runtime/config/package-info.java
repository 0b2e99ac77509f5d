/**
 * Reads rules from config sources and rule files, combines them with console edits and overrides, and reloads them
 * when they change. {@link io.sluice.runtime.config.RuleManager} is the entry point.
 */
@NullMarked
package io.sluice.runtime.config;

import org.jspecify.annotations.NullMarked;
