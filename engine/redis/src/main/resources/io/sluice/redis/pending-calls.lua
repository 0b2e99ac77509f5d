-- Tracks the calls in flight under `counts=failures`. They have consumed from the rates, and are pending until their
-- node refunds or confirms them. All other usage is confirmed, including that of nodes that do not track their calls.
--
-- A token bucket's refill returns the confirmed debt first, and then that of the pending calls, oldest first. The
-- pending debt that remains is `refundable`, so a refund never returns a token that the refill has returned.

-- Stores the log of pending calls, and bounds `refundable` by their cost and by the debt.
local function setPendingCalls(state, log, totalCost)
  state.pending, state.pendingCost = totalCost > 0 and log or nil, totalCost > 0 and totalCost or nil
  for _, rate in ipairs(state.rates) do
    rate.refundable = totalCost > 0 and rate.algorithm == TOKEN_BUCKET
      and min(rate.refundable or rate.debt, rate.debt, totalCost * rate.period) or nil
  end
end

-- Confirms the calls that have outlasted their window or a complete refill, such as those of a failed node.
local function expirePendingCalls(limiter)
  local state, maxAge = limiter.state, 0
  for _, rate in ipairs(state.rates) do
    maxAge = max(maxAge, rate.period, rate.capacity * rate.period / max(1, rate.count))
  end
  local expiredCost, offset = sumEntriesBefore(state.pending, limiter.now - maxAge)
  setPendingCalls(state, sub(state.pending, offset), state.pendingCost - expiredCost)
end

-- Adds a call that has just consumed `cost`.
local function addPendingCall(limiter, cost)
  local state = limiter.state
  for _, rate in ipairs(state.rates) do
    rate.refundable = (rate.refundable or 0) + cost * rate.period
  end
  local log = (state.pending or '') .. pack(ENTRY_FORMAT, limiter.now, cost)
  setPendingCalls(state, log, (state.pendingCost or 0) + cost)
end

-- Removes a call, and returns false if it has expired. If `refund` is true, it refunds the call to each token bucket.
local function removePendingCall(state, timestamp, cost, refund)
  local first, last = string.find(state.pending or '', pack(ENTRY_FORMAT, timestamp, cost), 1, true)
  if not first then return false end
  local laterCost = state.pendingCost - sumEntriesBefore(state.pending, timestamp) - cost
  for _, rate in ipairs(state.rates) do
    if rate.refundable then
      local callDebt = max(0, min(rate.refundable - laterCost * rate.period, cost * rate.period))
      rate.refundable, rate.debt = rate.refundable - callDebt, rate.debt - (refund and callDebt or 0)
    end
  end
  setPendingCalls(state, sub(state.pending, 1, first - 1) .. sub(state.pending, last + 1), state.pendingCost - cost)
  return true
end

-- Returns whether `rate` would have capacity for `cost` if all pending calls were refunded. There is at least one.
local function hasCapacityAfterRefunds(limiter, rate, cost)
  local state, algorithm = limiter.state, limiter.rule.algorithm
  if rate.algorithm == TOKEN_BUCKET then
    return rate.debt - rate.refundable + cost * rate.period <= rate.capacity * rate.period
  elseif rate.algorithm == LEAKY_BUCKET then
    local copy = { debt = rate.debt, count = rate.count, period = rate.period }
    local lastAdmittedAt, lastCost = unpack(ENTRY_FORMAT, state.pending, #state.pending - ENTRY_SIZE + 1)
    algorithm.refund(copy, limiter.now, lastAdmittedAt, lastCost)
    return copy.debt <= 0
  end
  local windowStart = (rate.ends or limiter.now + 1) - rate.period
  local pendingCost = state.pendingCost - sumEntriesBefore(state.pending, windowStart)
  return algorithm.updateUsage(rate, limiter.now) - pendingCost + cost <= rate.count
end

