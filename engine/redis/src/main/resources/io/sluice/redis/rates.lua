-- Creates and classifies the state of a rate, whatever its algorithm.

local function isBucket(rate)
  return rate.algorithm == TOKEN_BUCKET or rate.algorithm == LEAKY_BUCKET
end

-- Returns the state of a rate without usage, with the `algorithm`, `period`, `count` and `capacity` of `template`.
local function createRate(template, now)
  local rate = {
    algorithm = template.algorithm, period = template.period, count = template.count, capacity = template.capacity,
  }
  getAlgorithm(rate.algorithm).updateUsage(rate, now)
  return rate
end

-- Returns the state of `ruleRate` after the calls in `log`.
local function replayLog(ruleRate, log, now)
  local algorithm = getAlgorithm(ruleRate.algorithm)
  local rate = createRate(ruleRate, #log > 0 and unpack(ENTRY_FORMAT, log) or now)
  for offset = 1, #log, ENTRY_SIZE do
    local timestamp, cost = unpack(ENTRY_FORMAT, log, offset)
    algorithm.updateUsage(rate, timestamp)
    algorithm.charge(rate, timestamp, cost, 0)
  end
  algorithm.updateUsage(rate, now)
  return rate
end

