-- Decides calls, one after the other. Each is charged to all the budgets that it claims, or to none.
-- KEYS: for each claim, the budget's state; if it has slots, also those, the shares and the roll call.
-- ARGV: for each call, what its claims have in common, then each one's rule and the claim itself.
-- These and the answers are as the class Packing has them.
local FITS, RATE, BAN, SLOTS = 0, 1, 2, 3
local NEVER, FIRM = 2 ^ 53, 1
local PLACE_LIFE = 500000
local ADMIT, SPLIT = 0, 1
local node, token, slotLife

-- What the waiters of other nodes that came before this call will take, and what all their waiters will.
local function waitingBefore(b, claim)
  local cost, calls, all = 0, 0, 0
  local line = b.state.line
  for other, place in pairs(line) do
    if place.lapses <= b.now then
      line[other] = nil
    elseif other ~= node then
      all = all + place.queued
      if place.since < b.now - claim.waited then
        -- All who wait came before a new call. For a waiter, that is known only of each node's first.
        cost, calls = cost + (claim.waited == 0 and place.queued or place.cost), calls + 1
      end
    end
  end
  if not next(line) then b.state.line = nil end
  return cost, calls, all - cost
end

local function untilRatesFit(b, cost, ahead)
  if cost > b.rule.largestCost then return NEVER end
  local wait = 0
  for i = 1, #b.state.rates do
    local r = b.state.rates[i]
    -- A call too large for a cold limit passes alone, since otherwise nothing would ever warm it.
    wait = max(wait, b.rule.algorithm.wait(r, b.now, min(cost, r.capacity), ahead + (b.state.leased or 0)))
  end
  return wait > 0 and min(ceil(wait), NEVER) or 0
end

-- How many of a rule's slots may be taken. A store that was flushed, or long away, does not know the calls in flight
-- until each node's next heartbeat. While it waits for those, on-outage says how much to risk.
local present
local function takeable(rule, shares, rollCall)
  local slots, outage = rule.slots, rule.outage
  if outage == ADMIT then return slots end
  if not present then
    local weight = tonumber(redis.call('HGET', shares, 'total'))
    present = weight and weight / (redis.call('GET', rollCall) or weight) or 0
  end
  return present >= 1 and slots or outage == SPLIT and present > 0 and floor(slots * present) or 0
end

local function hasSlot(b, ahead)
  local key = b.slotsKey
  b.held = redis.call('ZCARD', key)
  if b.held + ahead >= b.slots then
    b.held = b.held - redis.call('ZREMRANGEBYSCORE', key, '-inf', floor(now / 1000))
  end
  return b.held + ahead < b.slots
end

-- What stops the call, and for how long.
local function judge(b, claim)
  local state, costAhead, callsAhead = b.state, 0, 0
  if state.line then
    costAhead, callsAhead, b.othersQueued = waitingBefore(b, claim)
    b.ahead = costAhead
  end
  local wait = untilRatesFit(b, claim.cost, costAhead)
  if wait > claim.patience and b.rule.ban > 0 and (state.banned or 0) <= b.now then
    state.banned, b.changed = b.now + b.rule.ban, true
  end
  if (state.banned or 0) > b.now then return BAN, max(wait, state.banned - b.now) end
  if wait > 0 then return RATE, wait end
  return (not b.slotsKey or hasSlot(b, callsAhead)) and FITS or SLOTS, 0
end

-- Keeps the place of a node's first waiter, for as long as it asks again, so that no other node overtakes it.
local function queue(b, claim)
  local state = b.state
  if b.stop ~= FITS and claim.patience > 0 and b.wait <= claim.patience then
    state.line, b.changed = state.line or {}, true
    state.line[node] = {
      since = b.now - claim.waited, lapses = b.now + min(PLACE_LIFE, claim.patience),
      cost = claim.cost, queued = claim.queued,
    }
  elseif claim.waited > 0 and state.line and state.line[node] then
    state.line[node], b.changed = nil, true
  end
end

-- Lends the node as much of what it wants as is left after the call.
local function lend(b, want)
  local state = b.state
  for _, r in ipairs(state.rates) do
    local room = b.rule.algorithm.room and b.rule.algorithm.room(r) or r.capacity - b.rule.algorithm.spent(r, b.now)
    want = min(want, room - (state.leased or 0) - (b.ahead or 0))
  end
  if want > 0 then
    b.lent = want
    state.leases = (state.leases or '') .. pack(ENTRY, b.now + LEASE_LIFE, want)
    state.leased = (state.leased or 0) + want
  end
end

local function grant(b, claim)
  b.granted = true
  if #b.state.rates > 0 then
    claim.leased = b.state.leased or 0
    takeFromRates(b, claim.cost, claim)
    if claim.want > 0 then lend(b, claim.want) end
    b.wait = untilRatesFit(b, claim.cost, b.ahead or 0)
    b.stop = b.wait > 0 and RATE or FITS
  end
  if b.slotsKey then
    redis.call('ZADD', b.slotsKey, floor(now / 1000) + slotLife, token)
    redis.call('PEXPIRE', b.slotsKey, slotLife)
  end
end

local function answer(b, claim)
  local state = b.state
  -- A refusal may not last while something can still come back: a recent grant, a lease, a waiter's place.
  local firm = not (b.rule.doubtful or state.leases or state.line) and b.now - (state.charged or 0) > LEASE_LIFE
  local text = pack('<BBBBddddddd', #state.rates, b.granted and 1 or 0, b.stop, firm and FIRM or 0, b.wait, b.now,
    b.now + LEASE_LIFE, b.lent or 0, b.othersQueued or 0, b.held or 0,
    state.banned and max(0, state.banned - b.now) or 0)
  for i = 1, #state.rates do
    local r = state.rates[i]
    local capacity = b.rule.kind == LEAKY_BUCKET and min(1, r.count) or r.capacity
    local spent, reset = min(capacity, b.rule.algorithm.spent(r, b.now)), 0
    if claim.quotas and spent > 0 then reset = b.rule.algorithm.wait(r, b.now, capacity - spent + 1, 0) end
    text = text .. pack('<dddd', r.count, capacity, spent, reset)
  end
  return text
end

-- Most calls claim the same, so each text is read once.
local claimsByText = {}
local function claimOf(text)
  if not claimsByText[text] then
    local inquiry, binding, quotas, cost, want, waited, late, patience, queued, lapses, amount, used =
      unpack('<BBBddddddddd', text)
    claimsByText[text] = {
      inquiry = inquiry == 1, binding = binding == 1, quotas = quotas == 1, cost = cost, want = want, waited = waited,
      late = late, patience = patience, queued = queued, lapses = lapses, amount = amount, used = used,
    }
  end
  return claimsByText[text]
end

local keys, arguments, nextKey, nextArgument = KEYS, ARGV, 1, 1
local budgets, claims, lastCall, claimCount = {}, {}

local function decide()
  if arguments[nextArgument] ~= lastCall then
    lastCall = arguments[nextArgument]
    claimCount, slotLife, node, token = unpack('<ddss', lastCall)
  end
  local admitted = true
  for i = 1, claimCount do
    local b, claim = open(keys[nextKey], arguments[nextArgument + 1]), claimOf(arguments[nextArgument + 2])
    if b.rule.slots >= 0 then
      b.slotsKey, b.slots = keys[nextKey + 1], takeable(b.rule, keys[nextKey + 2], keys[nextKey + 3])
    end
    nextKey, nextArgument = nextKey + (b.slotsKey and 4 or 1), nextArgument + 2
    if claim.amount > 0 then settle(b, claim.lapses, claim.amount, claim.used) end
    b.stop, b.wait = judge(b, claim)
    -- A rule in shadow mode stops nothing.
    admitted = admitted and not claim.inquiry and (b.stop == FITS or not claim.binding)
    budgets[i], claims[i] = b, claim
  end
  nextArgument = nextArgument + 1

  local answers = ''
  for i = 1, claimCount do
    local b, claim = budgets[i], claims[i]
    if not claim.inquiry then queue(b, claim) end
    if admitted and b.stop == FITS then grant(b, claim) end
    answers = answers .. answer(b, claim)
    save(b)
  end
  return answers
end

local replies = {}
while arguments[nextArgument] do
  replies[#replies + 1] = decide()
end
return replies
