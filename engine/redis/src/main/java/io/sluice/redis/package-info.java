/**
 * The cluster store on Redis or Valkey. The engine loads it as a service; applications do not call it. The class {@code
 * RedisStore} documents the invariants.
 */
@NullMarked
package io.sluice.redis;

import org.jspecify.annotations.NullMarked;
