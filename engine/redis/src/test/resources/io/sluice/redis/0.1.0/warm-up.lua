-- Scales a rate between a third of its count and all of it. The level moves at an even pace toward twice the recent
-- traffic. A rise takes effect at once and a fall only with the next admission, so a wait that was told stays true.
-- r.warm is a sliding window of the traffic, with the level, the time it last moved, and the rate's full count.
local function warmUp(r, count, capacity, length, now)
  local window = algorithmOf(SLIDING_WINDOW)
  local warm = r.warm or { log = '', total = 0, moved = now }

  local function cold()
    return max(1, warm.count / 3)
  end
  local function target()
    return min(warm.count, max(cold(), 2 * warm.total * r.period / warm.period))
  end
  local function moveUntil(time)
    local reach = max(0, time - warm.moved) * (warm.count - cold()) / length
    warm.level, warm.moved = min(warm.level + reach, max(warm.level - reach, target())), max(time, warm.moved)
  end
  local function level()
    -- The margin keeps a sum of many small steps from ending just short of a whole call.
    return min(count, floor(warm.level + 1e-6))
  end
  local function apply()
    r.count = level()
    r.capacity = max(1, floor(capacity * r.count / count))
  end

  -- The time since the last call passed under the rule as it was then.
  if r.warm then
    while #warm.log > 0 and unpack(ENTRY, warm.log) + warm.period <= now do
      local expiry = unpack(ENTRY, warm.log) + warm.period
      moveUntil(expiry)
      window.spent(warm, expiry)
    end
    moveUntil(now)
  end

  local oldCount = warm.count
  warm.count, warm.period = count, r.period
  if r.algorithm == TOKEN_BUCKET or r.algorithm == LEAKY_BUCKET then
    -- A bucket spreads calls over its period, so a part of the period shows whether it is in use.
    local judged = max(4, r.algorithm == LEAKY_BUCKET and 1 or capacity)
    warm.period = min(r.period, max(1000000, ceil(judged * r.period / floor(cold()))))
  end
  if r.warm then
    warm.level = min(count, max(cold(), warm.level * (count / oldCount)))
  else
    -- A rule that gains a warm-up starts from what it has been admitting.
    local spent = algorithmOf(r.algorithm).spent(r, now)
    warm.log, warm.total = spent > 0 and pack(ENTRY, now, spent) or '', spent
    warm.level, r.warm = target(), warm
  end
  if oldCount ~= count or level() > r.count then apply() end

  -- What to do for each admission.
  return function(cost)
    apply()
    window.take(warm, now, cost)
  end
end

