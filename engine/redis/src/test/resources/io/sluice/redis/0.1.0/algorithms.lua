-- The four algorithms, over one rate's state r, which has a count, a capacity and a period. Times are microseconds.
--   spent(r, now)                  brings r up to now, and tells how much of it is taken
--   wait(r, now, cost, ahead)      how long until the cost fits, after what is promised to others
--   take(r, now, cost, claim)      charges; without a claim, the cost is credit that a lease has spent
--   refund(r, now, stamp, cost)    hands back what was taken at that stamp
--   life(r, now)                   how long until forgetting r changes nothing
-- A script's functions are made anew for each run, so each algorithm is only made when a rule asks for it.
local pack, unpack, sub = struct.pack, struct.unpack, string.sub
local floor, ceil, min, max = math.floor, math.ceil, math.min, math.max
local SLIDING_WINDOW, TOKEN_BUCKET, LEAKY_BUCKET, FIXED_WINDOW = 0, 1, 2, 3

-- A log is a string of entries, each a time and a count, from the oldest to the newest.
local ENTRY, ENTRY_SIZE = '<dd', 16

-- An entry may stand for several calls, and bears the time of the last, so no call leaves the log early. It merges at
-- most a hundredth of the limit, so a refusal is less than that much early, and a log stays within 13 kB.
-- As on a node, limits below 800 are logged call by call.
local function slidingWindow()
  local function spent(r, now)
    local log, at, total = r.log or '', 1, r.total or 0
    while at <= #log do
      local stamp, count = unpack(ENTRY, log, at)
      if stamp + r.period > now then break end
      total, at = total - count, at + ENTRY_SIZE
    end
    r.log, r.total = at == 1 and log or sub(log, at), total
    return total
  end

  local function wait(r, now, cost, ahead)
    local wanted = ahead + cost
    if r.total + wanted <= r.count then return 0 end
    local fullWindows = floor((wanted - 1) / r.count)
    local excess, firstFit, at = r.total + wanted - (fullWindows + 1) * r.count, now, 1
    while excess > 0 do
      local stamp, count = unpack(ENTRY, r.log, at)
      excess, firstFit, at = excess - count, stamp + r.period, at + ENTRY_SIZE
    end
    return firstFit - now + fullWindows * r.period
  end

  local function take(r, now, cost)
    local log, slice = r.log, r.period / 64
    r.total = r.total + cost
    if r.count >= 800 and #log > 0 then
      local stamp, count = unpack(ENTRY, log, #log - ENTRY_SIZE + 1)
      if (count + cost) * 100 <= r.count and floor(stamp / slice) == floor(now / slice) then
        log, cost = sub(log, 1, #log - ENTRY_SIZE), count + cost
      end
    end
    r.log = log .. pack(ENTRY, now, cost)
  end

  local function refund(r, now, stamp, cost)
    if stamp + r.period <= now then return end
    local log = r.log
    local at = #log + 1
    while at > 1 and unpack(ENTRY, log, at - ENTRY_SIZE) >= stamp do
      at = at - ENTRY_SIZE
    end
    local kept = sub(log, 1, at - 1)
    while cost > 0 and at <= #log do
      local time, count = unpack(ENTRY, log, at)
      local back = min(cost, count)
      cost, r.total, at = cost - back, r.total - back, at + ENTRY_SIZE
      if back < count then kept = kept .. pack(ENTRY, time, count - back) end
    end
    r.log = kept .. sub(log, at)
  end

  return { spent = spent, wait = wait, take = take, refund = refund, life = function(r) return r.period end }
end

-- A bucket's debt is the calls still to be paid off, times the period. It falls by the count each microsecond, so the
-- arithmetic stays in whole numbers and does not drift.
local function drain(r, now)
  r.debt, r.at = (r.debt or 0) - (now - (r.at or now)) * r.count, now
end

local function untilPaid(r)
  return max(0, r.debt) / r.count
end

local function tokenBucket()
  return {
    spent = function(r, now)
      drain(r, now)
      r.debt = min(max(0, r.debt), r.capacity * r.period)
      return ceil(r.debt / r.period)
    end,
    wait = function(r, _, cost, ahead)
      return max(0, r.debt + (ahead + cost - r.capacity) * r.period) / r.count
    end,
    take = function(r, _, cost)
      r.debt = min(r.debt + cost * r.period, r.capacity * r.period)
    end,
    refund = function(r, _, _, cost)
      r.debt = max(0, r.debt - cost * r.period)
    end,
    -- What a smaller bucket has no room to owe is paid off apart, at the old rate, in case the bucket grows again.
    resize = function(r, now, capacity)
      local over = r.over
      local debt = r.debt + (over and max(0, over.debt - (now - over.at) * over.count) or 0)
      r.debt = min(debt, capacity * r.period)
      r.over = debt > r.debt and { debt = debt - r.debt, at = now, count = over and over.count or r.count } or nil
    end,
    life = untilPaid,
  }
end

-- The next turn comes when the debt is paid; below zero, turns are overdue. A call that finds its turn past starts a
-- new schedule, so idle time is never saved up. A waiter that is late keeps the old one, and so does a call that may
-- wait and follows on its heels: otherwise every round trip would slow the rest.
local function leakyBucket()
  local MOST_CATCH_UP, HEELS = 50000, 1000
  return {
    spent = function(r, now)
      drain(r, now)
      return r.debt > 0 and max(1, floor(r.debt / r.period)) or 0
    end,
    wait = function(r, _, _, ahead)
      return max(0, max(r.debt, -MOST_CATCH_UP * r.count) + ahead * r.period) / r.count
    end,
    take = function(r, now, cost, claim)
      if claim then
        local catchingUp = claim.patience > 0 and now <= (r.heels or 0)
        local late = catchingUp and max(claim.late, MOST_CATCH_UP) or claim.late
        r.debt = max(r.debt, -late * r.count - claim.leased * r.period)
        local behind = claim.late > 0 or (catchingUp and r.debt + cost * r.period <= 0)
        r.heels = behind and now + max(HEELS, cost * r.period / r.count) or nil
      end
      r.debt = r.debt + cost * r.period
    end,
    refund = function(r, now, stamp, cost)
      -- Once the call's own turn is over, the next one belongs to a later call.
      if r.debt + (now - stamp) * r.count <= cost * r.period then
        r.debt = r.debt - cost * r.period
      end
    end,
    room = function(r)
      return r.debt > 0 and 0 or floor(-r.debt / r.period) + 1
    end,
    life = untilPaid,
  }
end

local function fixedWindow()
  return {
    spent = function(r, now)
      if now >= (r.ends or 0) then
        r.ends, r.used = now - now % r.period + r.period, 0
      end
      return r.used
    end,
    wait = function(r, now, cost, ahead)
      local wanted = min(r.used, r.count) + ahead + cost
      return wanted <= r.count and 0 or r.ends - now + (floor((wanted - 1) / r.count) - 1) * r.period
    end,
    take = function(r, _, cost)
      r.used = r.used + cost
    end,
    refund = function(r, _, stamp, cost)
      if stamp >= r.ends - r.period then
        r.used = max(0, r.used - cost)
      end
    end,
    life = function(r, now)
      return r.ends - now
    end,
  }
end

local made = {}
local function algorithmOf(kind)
  made[kind] = made[kind] or (kind == SLIDING_WINDOW and slidingWindow or kind == TOKEN_BUCKET and tokenBucket
    or kind == LEAKY_BUCKET and leakyBucket or fixedWindow)()
  return made[kind]
end

