-- A warm-up scales `rate` between a third of its full count and all of it. The level moves linearly toward twice the
-- recent traffic, and covers the full range in `duration`. An increase applies immediately and a decrease only with the
-- next admission, so a delay that was already returned stays valid.

local function computeColdLevel(warmUp)
  return max(1, warmUp.count / WARM_UP_COLD_DIVISOR)
end

local function computeTargetLevel(rate)
  local warmUp = rate.warm
  local trafficLevel = WARM_UP_TRAFFIC_FACTOR * warmUp.total * rate.period / warmUp.period
  return min(warmUp.count, max(computeColdLevel(warmUp), trafficLevel))
end

local function roundLevel(warmUp)
  return min(warmUp.count, floor(warmUp.level + WARM_UP_ROUNDING_MARGIN))
end

local function applyLevel(rate)
  local warmUp, previousCapacity = rate.warm, rate.capacity
  rate.count = roundLevel(warmUp)
  rate.capacity = max(1, floor(warmUp.capacity * rate.count / warmUp.count))
  if rate.algorithm == TOKEN_BUCKET and rate.capacity < previousCapacity then
    rate.debt = min(rate.debt, rate.capacity * rate.period + max(0, rate.debt - previousCapacity * rate.period))
  end
end

local function moveLevel(rate, time)
  local warmUp = rate.warm
  local maxStep = max(0, time - warmUp.moved) * (warmUp.count - computeColdLevel(warmUp)) / warmUp.duration
  warmUp.level = min(warmUp.level + maxStep, max(warmUp.level - maxStep, computeTargetLevel(rate)))
  warmUp.moved = max(time, warmUp.moved)
end

local function advanceWarmUp(rate, now)
  local warmUp = rate.warm
  while #warmUp.log > 0 and unpack(ENTRY_FORMAT, warmUp.log) + warmUp.period <= now do
    local expiresAt = unpack(ENTRY_FORMAT, warmUp.log) + warmUp.period
    moveLevel(rate, expiresAt)
    getAlgorithm(SLIDING_WINDOW).updateUsage(warmUp, expiresAt)
  end
  moveLevel(rate, now)
  if roundLevel(warmUp) > rate.count then applyLevel(rate) end
end

-- Adds a warm-up to the new `rate`. It continues from the warm-up `previous`, or else from the usage of `rate`.
local function startWarmUp(rate, duration, previous, now)
  local warmUp = { count = rate.count, capacity = rate.capacity, duration = duration, period = rate.period, moved = now }
  rate.warm = warmUp
  if isBucket(rate) then
    -- A bucket spreads calls over its period, so a shorter window is enough to measure its traffic.
    local sampleCalls = max(WARM_UP_MIN_SAMPLE_CALLS, rate.algorithm == LEAKY_BUCKET and 1 or rate.capacity)
    local sampleDuration = ceil(sampleCalls * rate.period / floor(computeColdLevel(warmUp)))
    warmUp.period = min(rate.period, max(WARM_UP_MIN_SAMPLE_MICROS, sampleDuration))
  end
  if previous then
    warmUp.log, warmUp.total, warmUp.moved = previous.log, previous.total, previous.moved
    warmUp.level = min(rate.count, max(computeColdLevel(warmUp), previous.level * (rate.count / previous.count)))
  else
    local consumed = getAlgorithm(rate.algorithm).updateUsage(rate, now)
    warmUp.log, warmUp.total = consumed > 0 and pack(ENTRY_FORMAT, now, consumed) or '', consumed
    warmUp.level = computeTargetLevel(rate)
  end
  applyLevel(rate)
  advanceWarmUp(rate, now)
end

local function recordWarmUpTraffic(rate, now, cost)
  applyLevel(rate)
  getAlgorithm(SLIDING_WINDOW).consume(rate.warm, now, cost)
end

