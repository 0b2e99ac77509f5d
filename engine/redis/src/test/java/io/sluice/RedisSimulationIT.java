package io.sluice;

/** Runs the engine's simulation with rates and concurrency slots in Redis, and circuit breakers on the node. */
class RedisSimulationIT extends SimulationTest {}
