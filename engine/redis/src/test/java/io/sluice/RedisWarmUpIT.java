package io.sluice;

/** Runs the engine's warm-up tests with all limiter state in Redis. */
class RedisWarmUpIT extends WarmUpTest {}
