-- Lets nodes with different versions of a rule share a limiter state. `state.rates` has the rates of all versions that
-- have used the key. A call is checked only against the rates of its own version, and is recorded in all of them.
--
-- The rates of other versions are retained: they have `retainedUntil`, which their own version removes with its next
-- call. A rate that is not stored yet inherits the usage of the stored ones. Nothing depends on the identity of a
-- version, so a limit can also differ from key to key, or from call to call.
local MAX_RETAINED_RATES = 8

-- Returns whether the stored `rate` is the state of `ruleRate`. The state of a window does not depend on its count, so
-- versions share it. A bucket drains at its own count, and a warm-up depends on all of its parameters.
local function matchesRate(rate, ruleRate, warmUpDuration)
  if rate.algorithm ~= ruleRate.algorithm or rate.period ~= ruleRate.period then return false end
  local warmUp = rate.warm
  if warmUp then
    -- Version 0.1.0 stores neither `duration` nor `capacity`.
    return warmUpDuration > 0 and warmUp.count == ruleRate.count
      and (not warmUp.duration or warmUp.duration == warmUpDuration and warmUp.capacity == ruleRate.capacity)
  end
  return warmUpDuration == 0
    and (not isBucket(rate) or rate.count == ruleRate.count and rate.capacity == ruleRate.capacity)
end

-- Orders the stored rates as sources for `period`: the shortest period that is at least as long, or else the longest.
local function computePeriodDistance(rate, period)
  return rate.period >= period and rate.period - period or MAX_DURATION - rate.period
end

-- Includes the debt that version 0.1.0 keeps in `over`, above a reduced capacity.
local function computeTotalDebt(rate, now)
  local overflow = rate.over
  return rate.debt + (overflow and max(0, overflow.debt - (now - overflow.at) * overflow.count) or 0)
end

-- Returns an upper bound of the usage of `rate` that was consumed at `timestamp` or later.
local function countUsageSince(rate, timestamp, now, chargedAt)
  if rate.algorithm == SLIDING_WINDOW then return rate.total - sumEntriesBefore(rate.log, timestamp) end
  if chargedAt < timestamp then return 0 end
  local usage = getAlgorithm(rate.algorithm).updateUsage(rate, now)
  return rate.over and ceil(computeTotalDebt(rate, now) / rate.period) or usage
end

-- Returns the stored rate that has the most usage in the window of the new `rate`, and that usage. A rate that covers
-- the window excludes those with longer periods, which would add older calls. A full retained bucket may lack calls.
local function selectSource(limiter, storedRates, rate)
  local now, maxPeriod = limiter.now, MAX_DURATION
  for _, stored in ipairs(storedRates) do
    local complete = not isBucket(stored) or stored.count > 0
      and not (stored.retainedUntil and getAlgorithm(stored.algorithm).updateUsage(stored, now) >= stored.capacity)
    if complete and stored.period >= rate.period then maxPeriod = min(maxPeriod, stored.period) end
  end
  local windowStart = (rate.ends or now + 1) - rate.period * max(1, rate.capacity / max(1, rate.count))
  local source, maxUsage, minDistance = nil, -1, 0
  for _, stored in ipairs(storedRates) do
    local usage = countUsageSince(stored, windowStart, now, limiter.state.charged or now)
    local distance = 2 * computePeriodDistance(stored, rate.period) + (stored.algorithm == rate.algorithm and 0 or 1)
    if stored.period <= maxPeriod and (usage > maxUsage or usage == maxUsage and distance <= minDistance) then
      source, maxUsage, minDistance = stored, usage, distance
    end
  end
  return source, maxUsage
end

-- Returns the state for `ruleRate`, with the usage and the warm-up level that it inherits from `storedRates`. Only a
-- sliding window has the times of the calls; other usage counts from the latest possible time.
local function deriveRate(limiter, storedRates, ruleRate)
  local now, rule = limiter.now, limiter.rule
  local rate = createRate(ruleRate, now)
  local source, usage = selectSource(limiter, storedRates, rate)
  local sameAlgorithm = source and source.algorithm == rate.algorithm
  if sameAlgorithm and rate.algorithm == SLIDING_WINDOW then
    rate.log, rate.total = source.log, source.total
    rule.algorithm.updateUsage(rate, now)
  elseif sameAlgorithm and isBucket(rate) and source.period == rate.period then
    rate.debt = computeTotalDebt(source, now)
  elseif usage > 0 then
    -- The usage of a bucket has drained until now, so it must not drain again in the new one.
    local timestamp = isBucket(source) and isBucket(rate) and now or limiter.state.charged or now
    rate = replayLog(ruleRate, source.log or pack(ENTRY_FORMAT, timestamp, usage), now)
  end
  if isBucket(rate) then rate.debt = min(rate.debt, rate.capacity * rate.period) end
  if rule.warmUpDuration > 0 then
    -- The warm-up of a stored rate with a zero count has no level to scale.
    local previous = source and source.warm
    startWarmUp(rate, rule.warmUpDuration, previous and previous.count > 0 and previous, now)
  end
  return rate
end

-- Returns the index of the retained rate that is cheapest to lose: one whose usage another rate with the same period
-- and algorithm has too, or else the one whose usage expires first.
local function findRateToEvict(rates, now)
  local evictedIndex, minValue
  for i, rate in ipairs(rates) do
    if rate.retainedUntil then
      local algorithm = getAlgorithm(rate.algorithm)
      local usage = algorithm.updateUsage(rate, now)
      local value = usage > 0 and min(algorithm.computeTtl(rate, now), rate.retainedUntil - now) or -1
      for j, other in ipairs(rates) do
        if j ~= i and other.period == rate.period and other.algorithm == rate.algorithm
          and algorithm.updateUsage(other, now) >= usage then
          value = min(value, -1 / (1 + usage))
        end
      end
      if not minValue or value < minValue then evictedIndex, minValue = i, value end
    end
  end
  return evictedIndex
end

-- Retains the stored rates that are not in `ownRates`. Each is kept for the longest window of the key, even if its own
-- is shorter: deriving it again from a longer window would count old calls as recent ones.
local function retainOtherRates(limiter, ownRates)
  local rates, now, retention = limiter.state.rates, limiter.now, 0
  for _, rate in ipairs(rates) do
    retention = max(retention, rate.period, getAlgorithm(rate.algorithm).computeTtl(rate, now))
  end
  for i = #rates, 1, -1 do
    local rate = rates[i]
    if not ownRates[rate] then
      rate.retainedUntil = rate.retainedUntil or now + ceil(min(retention, MAX_DURATION))
      if rate.retainedUntil <= now then table.remove(rates, i) end
    end
  end
  while #rates > #limiter.rates + MAX_RETAINED_RATES do
    table.remove(rates, findRateToEvict(rates, now))
  end
end

-- Sets `limiter.rates` to the states of its rule's rates, and adds the missing ones to `state.rates`. They go last,
-- because a node of version 0.1.0 uses the first rate that has its period.
local function selectRates(limiter)
  local rule, storedRates, rates, ownRates = limiter.rule, limiter.state.rates, {}, {}
  local addedRates
  for i, ruleRate in ipairs(rule) do
    for _, stored in ipairs(storedRates) do
      if not ownRates[stored] and matchesRate(stored, ruleRate, rule.warmUpDuration) then
        rates[i] = stored
        break
      end
    end
    if not rates[i] then
      rates[i], addedRates = deriveRate(limiter, storedRates, ruleRate), addedRates or {}
      addedRates[#addedRates + 1] = rates[i]
    end
    local rate = rates[i]
    if not rate.warm then
      rate.count, rate.capacity = ruleRate.count, ruleRate.capacity
    elseif not rate.warm.duration then
      rate.warm.duration, rate.warm.capacity = rule.warmUpDuration, ruleRate.capacity
      advanceWarmUp(rate, limiter.now)
    end
    limiter.dirty = limiter.dirty or rate.warm ~= nil or rate.retainedUntil ~= nil
    rate.retainedUntil, ownRates[rate] = nil, true
  end
  if addedRates then
    -- A new rate is saved even if the call is rejected, so that the inherited usage does not expire with its source.
    limiter.dirty, limiter.legacyCompatible = limiter.dirty or #storedRates > 0, false
    for _, rate in ipairs(addedRates) do storedRates[#storedRates + 1] = rate end
  end
  limiter.rates = rates
  if #storedRates > #rates then retainOtherRates(limiter, ownRates) end
end

