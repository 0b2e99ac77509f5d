-- Restores the rates that a node of version 0.1.0 has removed. Such a node replaces `state.rates` with the rates of its
-- own rule, and sets the TTL for those alone. So while one is a member, a state that may have other rates is also
-- written to a backup key.
--
-- The backup and the shares are in the hash slot of the state, but not in KEYS. A declared key that does not exist
-- would block every call while Redis Cluster migrates that slot. An undeclared one then fails only its own `pcall`.

-- Returns the cost that nodes of version 0.1.0 have added to `rate` since `backupRates` were written, as of `time`.
local function countLegacyUsage(rate, backupRates, time)
  local source
  for _, candidate in ipairs(backupRates) do
    if not source or computePeriodDistance(candidate, rate.period) < computePeriodDistance(source, rate.period) then
      source = candidate
    end
  end
  local copiedLog = source.algorithm == SLIDING_WINDOW and rate.algorithm == SLIDING_WINDOW
  local inherited = copiedLog and countUsageSince(source, time - rate.period + 1, time, time)
    or getAlgorithm(source.algorithm).updateUsage(source, time)
  if source.algorithm ~= rate.algorithm or source.period ~= rate.period and isBucket(rate) then
    inherited = rate.algorithm == FIXED_WINDOW and inherited or min(inherited, rate.capacity)
  end
  return getAlgorithm(rate.algorithm).updateUsage(rate, time) - inherited
end

-- Adds the rates of `backupRates` that `state` has lost, with the usage since. Returns whether there were any.
local function restoreRates(state, backupRates)
  local lostRates, longestRate = {}, nil
  for _, backupRate in ipairs(backupRates) do
    local warmUp, found = backupRate.warm, false
    local ruleRate = warmUp and { algorithm = backupRate.algorithm, period = backupRate.period, count = warmUp.count,
      capacity = warmUp.capacity } or backupRate
    for _, rate in ipairs(state.rates) do
      found = found or matchesRate(rate, ruleRate, warmUp and (warmUp.duration or 1) or 0)
      if not longestRate or rate.period > longestRate.period then longestRate = rate end
    end
    if not found then lostRates[#lostRates + 1] = backupRate end
  end
  local time = max(state.charged, longestRate and longestRate.at or 0)
  local cost = longestRate and #lostRates > 0 and countLegacyUsage(longestRate, backupRates, time) or 0
  for _, rate in ipairs(lostRates) do
    if cost > 0 then
      getAlgorithm(rate.algorithm).updateUsage(rate, time)
      getAlgorithm(rate.algorithm).charge(rate, time, cost, 0)
    end
    state.rates[#state.rates + 1] = rate
  end
  return #lostRates > 0
end

