-- Admits the most common call with little work: it has one rule with one rate, and its limiter has a plain state (see
-- storage.lua) with capacity. The result equals that of the general path, which handles every other case.

-- Returns false if `encodedCall` needs the general path; see ScriptCodec.putFastPathHeader. Otherwise returns a
-- function that takes the Redis key of a limiter state. It returns the response of an admission, or changes nothing and
-- returns nil.
local function createFastPath(encodedCall, firstKey)
  local cost, code, period, count, capacity, quotaHeaders = unpack('<dBdddB', encodedCall)
  if cost == 0 or hasLegacyMembers(firstKey) then return false end
  local prefix, first, second, format, encode = createPlainLayout(code, period, count, capacity)
  -- The calls share one table, because allocation and formatting cost more than the algorithm.
  local rate = { algorithm = code, period = period, count = count, capacity = capacity, [first] = 0, [second] = 0 }
  local algorithm, unblockedHeader, previousTtl, formattedTtl = getAlgorithm(code), nil, nil, nil

  return function(key)
    local callRedis, chargedAt = redis.call, 0
    local encodedState = callRedis('GET', key)
    if encodedState then
      if sub(encodedState, 1, #prefix) ~= prefix then return nil end
      rate[first], rate[second], chargedAt = unpack(format, encodedState, #prefix + 1)
    elseif readBackup(key) then
      return nil
    else
      rate[first], rate[second] = nil, nil
    end
    if chargedAt > now then return nil end
    algorithm.updateUsage(rate, now)
    if algorithm.computeDelay(rate, now, cost, 0) > 0 then return nil end
    algorithm.consume(rate, now, cost)

    local ttl = algorithm.computeTtl(rate, now)
    if ttl ~= previousTtl then previousTtl, formattedTtl = ttl, formatTtl(ttl) end
    callRedis('SET', key, encode(rate, now), 'PX', formattedTtl)

    local delay = algorithm.computeDelay(rate, now, cost, 0)
    local header = delay == 0 and unblockedHeader
      or encodeResponseHeader(1, true, delay > 0 and CONSTRAINT_RATE or CONSTRAINT_NONE, false, delay, now, 0, 0, 0, 0)
    if delay == 0 then unblockedHeader = header end
    return appendRateUsage(header, algorithm, rate, now, quotaHeaders == 1)
  end
end

