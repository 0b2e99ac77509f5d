-- Encodes a response, as ScriptCodec.decodeResponses reads it: its header, and then the usage of each rate.

local function encodeResponseHeader(
  rateCount, granted, constraint, delayFinal, delay, time, leaseAmount, remoteQueuedCost, heldSlotCount, remainingBan)
  return pack('<BBBBddddddd', rateCount, granted and 1 or 0, constraint, delayFinal and 1 or 0,
    delay > 0 and min(ceil(delay), INFINITE_DELAY) or 0, time, time + LEASE_TTL_MICROS, leaseAmount, remoteQueuedCost,
    heldSlotCount, remainingBan)
end

local function appendRateUsage(response, algorithm, rate, time, quotaHeaders)
  local capacity = rate.algorithm == LEAKY_BUCKET and min(1, rate.count) or rate.capacity
  local consumed, resetDelay = algorithm.updateUsage(rate, time), 0
  if consumed > capacity then consumed = capacity end
  if quotaHeaders and consumed > 0 then
    resetDelay = algorithm.computeDelay(rate, time, capacity - consumed + 1, 0)
  end
  return pack('<c0dddd', response, rate.count, capacity, consumed, resetDelay)
end

