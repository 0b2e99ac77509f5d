-- The four rate algorithms. Each operates on `rate`, the stored state of one rate (see limiter-state.lua), and times
-- are in microseconds.
--   updateUsage(rate, now)                     advances the state to `now`, and returns the consumed amount
--   computeDelay(rate, now, cost, costAhead)   returns the time until `cost` is available after `costAhead`
--   consume(rate, now, cost, request)          consumes `cost`; `request` is nil if it is lease usage or imported usage
--   charge(rate, now, cost, pendingCost)       adds a `cost` that was not checked against `rate`, even past the limit
--   refund(rate, now, timestamp, cost)         returns the `cost` that was consumed at `timestamp`
--   computeTtl(rate, now)                      returns the time until the state is equivalent to a new one
--   addUsage(rate, now, other)                 adds the usage of `other`, a state of the same rate as of `now`; a sliding
--                                              window needs only its `log`
--   countLeasable(rate)                        optional; replaces the remaining capacity as the bound of a lease
-- Redis creates the closures of a script again on every run, so an algorithm is created only when a rule uses it.
-- In all scripts, a constant that is not declared in a Lua file comes from ScriptConstants.java.
local pack, unpack, sub = struct.pack, struct.unpack, string.sub
local floor, ceil, min, max = math.floor, math.ceil, math.min, math.max

-- A log is a string of (timestamp, count) entries, oldest first.
local ENTRY_FORMAT, ENTRY_SIZE = '<dd', 16

-- Returns the sum of the counts in `log` that are older than `timestamp`, and the offset of the entry that follows them.
local function sumEntriesBefore(log, timestamp)
  local total, offset = 0, 1
  while offset <= #log do
    local entryTimestamp, count = unpack(ENTRY_FORMAT, log, offset)
    if entryTimestamp >= timestamp then break end
    total, offset = total + count, offset + ENTRY_SIZE
  end
  return total, offset
end

-- One entry can merge several calls. It has the timestamp of the latest, so no call expires early. It holds at most 1%
-- of the limit, so a rejection is less than 1% early and a log stays within 14 kB. As in the engine, a limit below 800
-- has one entry for each call. Calls past the limit share one entry for each slice of the period.
local function createSlidingWindow()
  local MIN_MERGED_LIMIT, MAX_ENTRY_DIVISOR, SLICES_PER_PERIOD = 800, 100, 64

  local function updateUsage(rate, now)
    if not rate.log then rate.log, rate.total = '', 0 end
    local expiredCount, offset = sumEntriesBefore(rate.log, now - rate.period + 1)
    if offset > 1 then rate.log, rate.total = sub(rate.log, offset), rate.total - expiredCount end
    return rate.total
  end

  local function computeDelay(rate, now, cost, costAhead)
    local required = costAhead + cost
    if rate.total + required <= rate.count then return 0 end
    local fullWindows = floor((required - 1) / rate.count)
    local excess, availableAt, offset = rate.total + required - (fullWindows + 1) * rate.count, now, 1
    while excess > 0 do
      local timestamp, count = unpack(ENTRY_FORMAT, rate.log, offset)
      excess, availableAt, offset = excess - count, timestamp + rate.period, offset + ENTRY_SIZE
    end
    return availableAt - now + fullWindows * rate.period
  end

  -- Returns whether `cost` at `timestamp` can share the entry at `offset` of `log`.
  local function canMerge(rate, log, offset, timestamp, cost)
    local entryTimestamp, count = unpack(ENTRY_FORMAT, log, offset)
    local slice = rate.period / SLICES_PER_PERIOD
    return (rate.total >= rate.count or rate.count >= MIN_MERGED_LIMIT and (count + cost) * MAX_ENTRY_DIVISOR <= rate.count)
      and floor(entryTimestamp / slice) == floor(timestamp / slice), entryTimestamp, count
  end

  local function consume(rate, now, cost)
    local log, entryCost = rate.log, cost
    if (rate.count >= MIN_MERGED_LIMIT or rate.total >= rate.count) and #log > 0 then
      local mergeable, _, count = canMerge(rate, log, #log - ENTRY_SIZE + 1, now, cost)
      if mergeable then log, entryCost = sub(log, 1, #log - ENTRY_SIZE), count + cost end
    end
    rate.log, rate.total = log .. pack(ENTRY_FORMAT, now, entryCost), rate.total + cost
  end

  -- Inserts each unexpired entry of `other.log` at the offset that a binary search finds, and copies the stored entries
  -- in between without decoding them. `rate.log` holds only the entries next to the insertion point meanwhile.
  local function addUsage(rate, now, other)
    local stored, storedOffset, chunks, latest = rate.log, 1, {}, 0
    local function findOffsetAfter(timestamp)
      local low, high = storedOffset, #stored + 1
      while low < high do
        local middle = low + floor((high - low) / (2 * ENTRY_SIZE)) * ENTRY_SIZE
        if unpack(ENTRY_FORMAT, stored, middle) <= timestamp then low = middle + ENTRY_SIZE else high = middle end
      end
      return low
    end

    rate.log = ''
    for offset = select(2, sumEntriesBefore(other.log, now - rate.period + 1)), #other.log, ENTRY_SIZE do
      local timestamp, cost = unpack(ENTRY_FORMAT, other.log, offset)
      latest = max(latest, timestamp)
      local nextOffset = findOffsetAfter(latest)
      if nextOffset <= #stored then
        -- Without merging into the next entry too, each report could add another entry at the start of a slice.
        local mergeable, nextTimestamp = canMerge(rate, stored, nextOffset, latest, cost)
        if mergeable then latest, nextOffset = nextTimestamp, nextOffset + ENTRY_SIZE end
      end
      local preceding = rate.log .. sub(stored, storedOffset, nextOffset - 1)
      chunks[#chunks + 1], rate.log = sub(preceding, 1, -ENTRY_SIZE - 1), sub(preceding, -ENTRY_SIZE)
      storedOffset = nextOffset
      consume(rate, latest, cost)
    end
    rate.log = table.concat(chunks) .. rate.log .. sub(stored, storedOffset)
  end

  local function refund(rate, now, timestamp, cost)
    if timestamp + rate.period <= now then return end
    local log = rate.log
    local offset = #log + 1
    while offset > 1 and unpack(ENTRY_FORMAT, log, offset - ENTRY_SIZE) >= timestamp do
      offset = offset - ENTRY_SIZE
    end
    local retained = sub(log, 1, offset - 1)
    while cost > 0 and offset <= #log do
      local entryTimestamp, count = unpack(ENTRY_FORMAT, log, offset)
      local refunded = min(cost, count)
      cost, rate.total, offset = cost - refunded, rate.total - refunded, offset + ENTRY_SIZE
      if refunded < count then retained = retained .. pack(ENTRY_FORMAT, entryTimestamp, count - refunded) end
    end
    rate.log = retained .. sub(log, offset)
  end

  return {
    updateUsage = updateUsage, computeDelay = computeDelay, consume = consume, charge = consume, refund = refund,
    computeTtl = function(rate) return rate.period end, addUsage = addUsage,
  }
end

-- The `debt` of a bucket is its consumed calls multiplied by the period. It decreases by `count` every microsecond, so
-- the arithmetic uses only integers and does not drift.
local function drainBucket(rate, now)
  rate.debt, rate.at = (rate.debt or 0) - (now - (rate.at or now)) * rate.count, now
end

local function computeDrainTime(rate)
  return rate.debt > 0 and (rate.count > 0 and rate.debt / rate.count or rate.period) or 0
end

-- A charge overdraws the bucket by at most the refill of one period, plus the calls that may still be refunded.
local function createTokenBucket()
  local function addDebt(rate, debt, pendingCost)
    rate.debt = max(rate.debt, min(rate.debt + debt, (rate.capacity + rate.count + pendingCost) * rate.period))
  end

  return {
    updateUsage = function(rate, now)
      drainBucket(rate, now)
      if rate.debt > 0 then return ceil(rate.debt / rate.period) end
      rate.debt = 0
      return 0
    end,
    computeDelay = function(rate, _, cost, costAhead)
      local excess = rate.debt + (costAhead + cost - rate.capacity) * rate.period
      return excess > 0 and excess / rate.count or 0
    end,
    consume = function(rate, _, cost, request)
      rate.debt = rate.debt + cost * rate.period
      -- A warm-up admits a cost above its current capacity, which only empties the bucket.
      if request and rate.warm then rate.debt = min(rate.debt, rate.capacity * rate.period) end
    end,
    charge = function(rate, _, cost, pendingCost)
      addDebt(rate, cost * rate.period, pendingCost)
    end,
    refund = function(rate, _, _, cost)
      rate.debt = max(0, rate.debt - cost * rate.period)
    end,
    computeTtl = computeDrainTime,
    addUsage = function(rate, _, other)
      addDebt(rate, other.debt, 0)
    end,
  }
end

-- The next admission time is when `debt` reaches zero; a negative value means that admissions are overdue. A new call
-- that is past its admission time restarts the schedule, so idle time does not accumulate. A late waiter keeps the
-- schedule, and so does a call that may wait and arrives within the catch-up window after it. Otherwise every round
-- trip would delay all later calls. A charge delays the next admission by at most one period.
local function createLeakyBucket()
  local MIN_CATCH_UP_WINDOW_MICROS = 1000

  local function addDebt(rate, debt)
    rate.debt = max(rate.debt, min(max(0, rate.debt) + debt, rate.count * rate.period))
  end

  return {
    updateUsage = function(rate, now)
      drainBucket(rate, now)
      return rate.debt > 0 and max(1, floor(rate.debt / rate.period)) or 0
    end,
    computeDelay = function(rate, _, _, costAhead)
      return max(0, max(rate.debt, -MAX_CATCH_UP_MICROS * rate.count) + costAhead * rate.period) / rate.count
    end,
    consume = function(rate, now, cost, request)
      if request then
        local catchingUp = request.maxWait > 0 and now <= (rate.heels or 0)
        local lateness = catchingUp and max(request.lateness, MAX_CATCH_UP_MICROS) or request.lateness
        rate.debt = max(rate.debt, -lateness * rate.count - request.outstandingLeaseAmount * rate.period)
        local behindSchedule = request.lateness > 0 or (catchingUp and rate.debt + cost * rate.period <= 0)
        rate.heels = behindSchedule and now + max(MIN_CATCH_UP_WINDOW_MICROS, cost * rate.period / rate.count) or nil
      end
      rate.debt = rate.debt + cost * rate.period
    end,
    charge = function(rate, _, cost)
      addDebt(rate, cost * rate.period)
    end,
    refund = function(rate, now, timestamp, cost)
      -- After the call's own interval has ended, the current interval belongs to a later call.
      if rate.debt + (now - timestamp) * rate.count <= cost * rate.period then
        rate.debt = rate.debt - cost * rate.period
      end
    end,
    countLeasable = function(rate)
      return rate.debt > 0 and 0 or floor(-rate.debt / rate.period) + 1
    end,
    computeTtl = computeDrainTime,
    addUsage = function(rate, _, other)
      if other.debt > 0 then addDebt(rate, other.debt) end
    end,
  }
end

local function createFixedWindow()
  local function consume(rate, _, cost)
    rate.used = rate.used + cost
  end

  return {
    updateUsage = function(rate, now)
      if now >= (rate.ends or 0) then
        rate.ends, rate.used = now - now % rate.period + rate.period, 0
      end
      return rate.used
    end,
    computeDelay = function(rate, now, cost, costAhead)
      local required = min(rate.used, rate.count) + costAhead + cost
      return required <= rate.count and 0 or rate.ends - now + (floor((required - 1) / rate.count) - 1) * rate.period
    end,
    consume = consume,
    charge = consume,
    refund = function(rate, _, timestamp, cost)
      if timestamp >= rate.ends - rate.period then
        rate.used = max(0, rate.used - cost)
      end
    end,
    computeTtl = function(rate, now)
      return rate.ends - now
    end,
    addUsage = function(rate, now, other)
      consume(rate, now, other.used)
    end,
  }
end

local algorithmsByCode = {}
local function getAlgorithm(code)
  algorithmsByCode[code] = algorithmsByCode[code] or (code == SLIDING_WINDOW and createSlidingWindow
    or code == TOKEN_BUCKET and createTokenBucket or code == LEAKY_BUCKET and createLeakyBucket or createFixedWindow)()
  return algorithmsByCode[code]
end

