-- Loads and saves the state of one rule for one key. It is stored as MessagePack, with times in microseconds. The field
-- names are the stored format v1 and must not change.
--   charged   the time of the latest consumption, which also detects a Redis clock that moved backward
--   skew      the offset that is added to the Redis clock to compensate for that
--   banned    the time at which the ban ends; for `banSeen`, see bans.lua
--   leases    a log of the outstanding leases as (expiry time, amount); `leased` is the sum of the amounts
--   line      by node id, the node's first waiter: arrival time `since`, expiry time `lapses` and `cost`, with the
--             total cost `queued` of all its waiters
--   pending   under `counts=failures`, a log of the calls in flight as (timestamp, cost); `pendingCost` is their sum
--   rates     the state of each rate of each version of the rule (see rule-versions.lua): `algorithm` code, `period`,
--             `count`, `capacity` and `retainedUntil`, and for
--               a sliding window   `log`, and `total`, the sum of its counts
--               a bucket           `debt` (see algorithms.lua), as of the time `at`
--               a token bucket     `refundable`, the part of `debt` that belongs to pending calls; from version 0.1.0,
--                                  `over`, the `debt` above a reduced capacity, with its own `at` and `count`
--               a leaky bucket     `heels`, the end of the catch-up window
--               a fixed window     `used`, the consumed amount, and `ends`, the end of the window
--               a warm-up          `warm`: a sliding window of the traffic (`log`, `total`, `period`), the rule's full
--                                  `count` and `capacity`, its `duration`, and the `level` as of the time `moved`
-- A lease is reserved in full until its node reports the consumed amount. That amount is then recorded at a time no
-- earlier than the calls, so a lease can never exceed the limit.
--
-- A `limiter` is the working copy in one script run: Redis `key`, decoded `state`, `rule`, the `rates` of that rule, the
-- `remainingBan` under that rule, `now` including the skew, and `dirty` if it must be saved.

-- Records `cost` in the rates of all versions.
local function consumeFromRates(limiter, cost, request)
  local state, now = limiter.state, limiter.now
  for _, rate in ipairs(state.rates) do
    if rate.warm and rate.warm.duration then recordWarmUpTraffic(rate, now, cost) end
    if rate.retainedUntil then
      local pendingCost = (state.pendingCost or 0) + (limiter.rule.failuresOnly and cost or 0)
      getAlgorithm(rate.algorithm).charge(rate, now, cost, pendingCost)
    else
      getAlgorithm(rate.algorithm).consume(rate, now, cost, request)
    end
  end
  state.charged, limiter.dirty = now, true
end

-- Removes the lease (expiresAt, amount) and records `consumed`. Does nothing if the lease has already expired.
local function reconcileLease(limiter, expiresAt, amount, consumed)
  local state = limiter.state
  local first, last = string.find(state.leases or '', pack(ENTRY_FORMAT, expiresAt, amount), 1, true)
  if first then
    state.leases, state.leased = sub(state.leases, 1, first - 1) .. sub(state.leases, last + 1), state.leased - amount
    if state.leased == 0 then state.leases, state.leased = nil, nil end
    if consumed > 0 then consumeFromRates(limiter, consumed) end
    limiter.dirty = true
  end
end

-- With `keepRates`, the rates of `rule` are neither added nor selected, because it may be an obsolete version.
local function loadLimiter(key, rule, keepRates)
  local limiter = { key = key, rule = rule, now = now, dirty = false, remainingBan = 0 }
  decodeState(limiter, redis.call('GET', key))
  local state = limiter.state
  limiter.now = now + (state.skew or 0)
  if limiter.now < (state.charged or 0) then
    state.skew, limiter.now, limiter.dirty = state.charged - now, state.charged, true
  end
  for _, rate in ipairs(state.rates) do
    if not rate.log then getAlgorithm(rate.algorithm).updateUsage(rate, limiter.now) end
    if rate.warm and rate.warm.duration then advanceWarmUp(rate, limiter.now) end
  end
  if not keepRates then
    selectRates(limiter)
    limiter.remainingBan = computeRemainingBan(limiter)
  end
  -- Logs are trimmed last, because a new rate with a longer period also counts the calls that have expired in them.
  for _, rate in ipairs(state.rates) do
    if rate.log then getAlgorithm(SLIDING_WINDOW).updateUsage(rate, limiter.now) end
  end
  if state.pending then expirePendingCalls(limiter) end
  while state.leases and unpack(ENTRY_FORMAT, state.leases) <= limiter.now do
    -- The node of an expired lease has failed, and may have consumed all of it.
    local expiresAt, amount = unpack(ENTRY_FORMAT, state.leases)
    reconcileLease(limiter, expiresAt, amount, amount)
  end
  return limiter
end

local function saveLimiter(limiter)
  if not limiter.dirty then return end
  local state = limiter.state
  local ttl = max(0, (state.banned or 0) - limiter.now)
  for _, rate in ipairs(state.rates) do
    local minTtl = rate.warm and rate.period + (rate.warm.duration or 0) or state.leases and rate.period or 0
    local rateTtl = max(minTtl, getAlgorithm(rate.algorithm).computeTtl(rate, limiter.now))
    ttl = max(ttl, rate.retainedUntil and min(rateTtl, rate.retainedUntil - limiter.now) or rateTtl)
  end
  writeState(limiter, formatTtl(ttl))
end

