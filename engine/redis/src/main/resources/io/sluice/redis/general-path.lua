-- Evaluates any call. It consumes from all the limiters that it requests, or from none. This file ends the body of
-- createGeneralPath, which starts with the files of the limiter state; see LimiterScripts.java.
local WAITER_TTL_MICROS, MAX_UNCONFIRMED_DELAY_MICROS = 500000, 1000000
local nodeId, slotToken

-- Returns the cost and the number of other nodes' waiters that are ahead of `request`, and the cost of the others.
local function countWaitersAhead(limiter, request)
  local costAhead, callsAhead, totalCost = 0, 0, 0
  local waiters = limiter.state.line
  for waiterNodeId, waiter in pairs(waiters) do
    if waiter.lapses <= limiter.now then
      waiters[waiterNodeId] = nil
    elseif waiterNodeId ~= nodeId then
      totalCost = totalCost + waiter.queued
      if waiter.since < limiter.now - request.waited then
        -- All waiters are ahead of a new call. Relative to a waiter, the order is known only for each node's first.
        costAhead, callsAhead = costAhead + (request.waited == 0 and waiter.queued or waiter.cost), callsAhead + 1
      end
    end
  end
  if not next(waiters) then limiter.state.line = nil end
  return costAhead, callsAhead, totalCost - costAhead
end

-- Returns the delay, and whether it is confirmed. It is not if the refund of pending calls can end it at any moment.
local function computeRateDelay(limiter, cost, costAhead)
  if cost > limiter.rule.maxCost then return INFINITE_DELAY, true end
  local state, delay, confirmed = limiter.state, 0, false
  for i = 1, #limiter.rates do
    local rate = limiter.rates[i]
    -- A cost above the current warm-up capacity is admitted when usage is zero; otherwise the limit would never rise.
    local cappedCost, reserved = min(cost, rate.capacity), costAhead + (state.leased or 0)
    local rateDelay = limiter.rule.algorithm.computeDelay(rate, limiter.now, cappedCost, reserved)
    if rateDelay > 0 and state.pending and hasCapacityAfterRefunds(limiter, rate, cappedCost) then
      delay = max(delay, min(rateDelay, MAX_UNCONFIRMED_DELAY_MICROS))
    elseif rateDelay > 0 then
      delay, confirmed = max(delay, rateDelay), true
    end
  end
  return min(ceil(delay), INFINITE_DELAY), confirmed
end

-- Returns how many slots of `rule` may be held now. After a flush or a long outage, Redis does not know the calls in
-- flight until every node has sent a heartbeat. Until then, `on-outage` determines the limit.
local connectedRatio
local function computeSlotLimit(rule, nodesKey, sharesKey, expectedWeightKey)
  local maxSlots, outagePolicy = rule.maxSlots, rule.outagePolicy
  if outagePolicy == ON_OUTAGE_ADMIT then return maxSlots end
  if not connectedRatio then
    local weight = readMemberWeight(nodesKey, sharesKey)
    connectedRatio = weight and weight / (redis.call('GET', expectedWeightKey) or weight) or 0
  end
  return connectedRatio >= 1 and maxSlots
    or outagePolicy == ON_OUTAGE_SPLIT and connectedRatio > 0 and floor(maxSlots * connectedRatio) or 0
end

local function hasFreeSlot(limiter, callsAhead)
  local key = limiter.slotsKey
  limiter.heldSlotCount = redis.call('ZCARD', key)
  if limiter.heldSlotCount + callsAhead >= limiter.slotLimit then
    limiter.heldSlotCount = limiter.heldSlotCount - redis.call('ZREMRANGEBYSCORE', key, '-inf', floor(now / 1000))
  end
  return limiter.heldSlotCount + callsAhead < limiter.slotLimit
end

-- Returns the constraint that blocks `request`, and the delay until it ends. Starts a ban if the rule has one.
local function evaluateRequest(limiter, request)
  local state, costAhead, callsAhead = limiter.state, 0, 0
  if state.line then
    costAhead, callsAhead, limiter.remoteQueuedCost = countWaitersAhead(limiter, request)
    limiter.costAhead = costAhead
  end
  local delay, confirmed = computeRateDelay(limiter, request.cost, costAhead)
  if confirmed and delay > request.maxWait and limiter.remainingBan == 0 then
    extendBan(limiter, limiter.rule.banDuration)
  end
  if limiter.remainingBan > 0 then return CONSTRAINT_BAN, max(delay, limiter.remainingBan) end
  if delay > 0 then return CONSTRAINT_RATE, delay end
  return (not limiter.slotsKey or hasFreeSlot(limiter, callsAhead)) and CONSTRAINT_NONE or CONSTRAINT_CONCURRENCY, 0
end

-- Stores or removes the node's first waiter, so that no other node overtakes it. Each retry renews the entry.
local function updateWaiter(limiter, request)
  local state = limiter.state
  if limiter.constraint ~= CONSTRAINT_NONE and request.maxWait > 0 and limiter.delay <= request.maxWait then
    state.line, limiter.dirty = state.line or {}, true
    state.line[nodeId] = {
      since = limiter.now - request.waited, lapses = limiter.now + min(WAITER_TTL_MICROS, request.maxWait),
      cost = request.cost, queued = request.queuedCost,
    }
  elseif request.waited > 0 and state.line and state.line[nodeId] then
    state.line[nodeId], limiter.dirty = nil, true
  end
end

-- Leases up to `amount` to the node, from the capacity that remains after the call.
local function grantLease(limiter, amount)
  local state, algorithm = limiter.state, limiter.rule.algorithm
  for _, rate in ipairs(limiter.rates) do
    local remaining = algorithm.countLeasable and algorithm.countLeasable(rate)
      or rate.capacity - algorithm.updateUsage(rate, limiter.now)
    amount = min(amount, remaining - (state.leased or 0) - (limiter.costAhead or 0))
  end
  if amount > 0 then
    limiter.leaseAmount = amount
    state.leases = (state.leases or '') .. pack(ENTRY_FORMAT, limiter.now + LEASE_TTL_MICROS, amount)
    state.leased = (state.leased or 0) + amount
  end
end

-- Consumes the cost and takes the slot. Afterward, `constraint` and `delay` describe the next call of the same cost.
local function grantRequest(limiter, request)
  limiter.granted = true
  if #limiter.state.rates > 0 then
    request.outstandingLeaseAmount = limiter.state.leased or 0
    consumeFromRates(limiter, request.cost, request)
    if limiter.rule.failuresOnly then addPendingCall(limiter, request.cost) end
    if request.requestedLeaseAmount > 0 then grantLease(limiter, request.requestedLeaseAmount) end
    limiter.delay = computeRateDelay(limiter, request.cost, limiter.costAhead or 0)
    limiter.constraint = limiter.delay > 0 and CONSTRAINT_RATE or CONSTRAINT_NONE
  end
  if limiter.slotsKey then
    redis.call('ZADD', limiter.slotsKey, floor(now / 1000) + SLOT_TTL_MILLIS, slotToken)
    redis.call('PEXPIRE', limiter.slotsKey, SLOT_TTL_MILLIS)
  end
end

local function encodeResponse(limiter, request)
  local state, rule = limiter.state, limiter.rule
  -- The delay can still shrink while a recent grant can be refunded, or a lease or a waiter can be withdrawn.
  local delayFinal = not (rule.failuresOnly or state.pending or rule.warmUpDuration > 0 or state.leases or state.line)
    and limiter.now - (state.charged or 0) > LEASE_TTL_MICROS
  local response = encodeResponseHeader(#limiter.rates, limiter.granted, limiter.constraint, delayFinal, limiter.delay,
    limiter.now, limiter.leaseAmount or 0, limiter.remoteQueuedCost or 0, limiter.heldSlotCount or 0,
    limiter.remainingBan)
  for _, rate in ipairs(limiter.rates) do
    response = appendRateUsage(response, rule.algorithm, rate, limiter.now, request.quotaHeaders)
  end
  return response
end

local limiters = {}

-- Evaluates the call at these indexes of KEYS and ARGV. Returns its responses, and the indexes of the next call.
return function(keyIndex, argumentIndex)
  local call = decodeCall(ARGV[argumentIndex])
  nodeId, slotToken = call.nodeId, ARGV[argumentIndex + 1]
  local admitted = true
  for i, request in ipairs(call) do
    local limiter = loadLimiter(KEYS[keyIndex], request.rule)
    if limiter.rule.maxSlots >= 0 then
      limiter.slotsKey = KEYS[keyIndex + 1]
      limiter.slotLimit = computeSlotLimit(limiter.rule, KEYS[keyIndex + 2], KEYS[keyIndex + 3], KEYS[keyIndex + 4])
    end
    keyIndex = keyIndex + request.keyCount
    if request.leaseAmount > 0 then
      reconcileLease(limiter, request.leaseExpiresAt, request.leaseAmount, request.leaseConsumed)
    end
    limiter.constraint, limiter.delay = evaluateRequest(limiter, request)
    -- A rule in shadow mode is not enforced, so it does not reject the call.
    admitted = admitted and not request.dryRun and (limiter.constraint == CONSTRAINT_NONE or not request.enforced)
    limiters[i] = limiter
  end

  local responses = ''
  for i, request in ipairs(call) do
    local limiter = limiters[i]
    if not request.dryRun then updateWaiter(limiter, request) end
    if admitted and limiter.constraint == CONSTRAINT_NONE then grantRequest(limiter, request) end
    responses = responses .. encodeResponse(limiter, request)
    saveLimiter(limiter)
  end
  return responses, keyIndex, argumentIndex + call.argumentCount
end
