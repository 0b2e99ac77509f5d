-- What one rule has spent for one key. It is stored as MessagePack:
--   rates     each rate's state
--   charged   when it was last charged, which also shows a clock that was set back
--   skew      what is added to the store's time to make up for that
--   banned    when its ban ends
--   leases    a log of the credit that nodes hold, by when it lapses; leased is its sum
--   line      for each node with waiters, the first one's place
-- Leased credit counts as promised until its node says how much it spent. That much is then charged, at a time no
-- earlier than the calls', so a lease can never take a limit past its bound.
local LEASE_LIFE = 1000000

local function takeFromRates(b, cost, claim)
  local rates = b.state.rates
  for i = 1, #rates do
    if b.warmers then b.warmers[i](cost) end
    b.rule.algorithm.take(rates[i], b.now, cost, claim)
  end
  b.state.charged, b.changed = b.now, true
end

-- The state for a rate that the stored rule did not have, which takes over what its closest rate had spent: the
-- shortest that remembers at least its period, or else the longest.
local function inherit(b, count, capacity, period)
  local closest, least
  for _, old in ipairs(b.state.rates) do
    local distance = old.period >= period and old.period - period or 2 ^ 52 - old.period
    if not least or distance < least then closest, least = old, distance end
  end
  if closest and closest.algorithm == b.rule.kind and (closest.period == period or b.rule.kind == SLIDING_WINDOW) then
    local copy = cmsgpack.unpack(cmsgpack.pack(closest))
    copy.period = period
    return copy
  end
  local r = { algorithm = b.rule.kind, period = period, count = count, capacity = capacity }
  if closest then
    local spent = algorithmOf(closest.algorithm).spent(closest, b.now)
    b.rule.algorithm.spent(r, b.now)
    if spent > 0 then b.rule.algorithm.take(r, b.now, b.rule.kind == FIXED_WINDOW and spent or min(spent, capacity)) end
    r.warm, b.changed = closest.warm, true
  end
  return r
end

-- Brings the stored rates up to the rule as the node has it, and up to now.
local function adoptRates(b)
  local rule, stored = b.rule, b.state.rates
  local rates, algorithm = {}, rule.algorithm
  for i = 1, #rule do
    local count, capacity, period, r = rule[i].count, rule[i].capacity, rule[i].period, stored[i]
    if not (r and #stored == #rule and r.algorithm == rule.kind and r.period == period) then
      r = inherit(b, count, capacity, period)
    end
    algorithm.spent(r, b.now)
    if rule.warmUp > 0 then
      b.warmers, b.changed = b.warmers or {}, true
      b.warmers[i] = warmUp(r, count, capacity, rule.warmUp, b.now)
      algorithm.spent(r, b.now)
    elseif r.count ~= count or r.capacity ~= capacity or r.warm then
      if algorithm.resize then algorithm.resize(r, b.now, capacity) end
      r.count, r.capacity, r.warm, b.changed = count, capacity, nil, true
      algorithm.spent(r, b.now)
    end
    rates[i] = r
  end
  b.state.rates = rates
end

-- Ends a lease, unless it has lapsed, and charges what its node spent.
local function settle(b, lapses, amount, used)
  local state = b.state
  local from, to = string.find(state.leases or '', pack(ENTRY, lapses, amount), 1, true)
  if from then
    state.leases, state.leased = sub(state.leases, 1, from - 1) .. sub(state.leases, to + 1), state.leased - amount
    if state.leased == 0 then state.leases, state.leased = nil, nil end
    if used > 0 then takeFromRates(b, used) end
    b.changed = true
  end
end

-- A rule, from the text that the class Packing writes. The calls of one run mostly share theirs.
local rules = {}
local function ruleOf(text)
  if rules[text] then return rules[text] end
  local kind, burst, length, ban, slots, doubtful, outage, rateCount, at = unpack('<BddddBBB', text)
  local rule = {
    kind = kind, algorithm = algorithmOf(kind), warmUp = length, ban = ban, slots = slots, doubtful = doubtful == 1,
    outage = outage, largestCost = 1 / 0,
  }
  for i = 1, rateCount do
    local count, period = unpack('<dd', text, at + 16 * (i - 1))
    rule[i] = { count = count, period = period, capacity = burst > 0 and burst or count }
    rule.largestCost = min(rule.largestCost, rule[i].capacity)
  end
  rules[text] = rule
  return rule
end

local function open(key, rule)
  local text = redis.call('GET', key)
  local state = text and cmsgpack.unpack(text) or { rates = {} }
  -- Five fields make room for the eight that most calls use.
  local b = { key = key, state = state, rule = ruleOf(rule), now = now + (state.skew or 0), changed = false }
  if b.now < (state.charged or 0) then
    state.skew, b.now, b.changed = state.charged - now, state.charged, true
  end
  adoptRates(b)
  while state.leases and unpack(ENTRY, state.leases) <= b.now do
    -- Its node has died, and may have spent it all.
    local lapses, amount = unpack(ENTRY, state.leases)
    settle(b, lapses, amount, amount)
  end
  return b
end

local function save(b)
  if not b.changed then return end
  local state = b.state
  local life = (state.banned or b.now) - b.now
  for i = 1, #state.rates do
    local r = state.rates[i]
    local held = r.warm and r.period + b.rule.warmUp or state.leases and r.period or 0
    life = max(life, held, b.rule.algorithm.life(r, b.now))
  end
  -- The margin outlasts any lease and any place in the line.
  life = min(max(0, life) + 2 * LEASE_LIFE, 2 ^ 52)
  redis.call('SET', b.key, cmsgpack.pack(state), 'PX', string.format('%d', life / 1000))
end

