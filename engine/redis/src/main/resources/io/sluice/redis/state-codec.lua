-- Reads and writes the Redis key of a limiter state, and its backup (see legacy-nodes.lua).
--
-- A second MessagePack value, the trailer, follows the state. Version 0.1.0 ignores it, and does not write it back:
--   TRAILER_PLAIN        there is no backup
--   TRAILER_BACKED_UP    there is a backup
--   TRAILER_COMPATIBLE   version 0.1.0 has written the same rates, so no backup is needed

-- Sets `limiter.state` from `encodedState`, which is false if the Redis key does not exist.
local function decodeState(limiter, encodedState)
  local state, trailer
  if encodedState then state, trailer = cmsgpack.unpack(encodedState) end
  limiter.state = state or { rates = {} }
  if trailer then
    limiter.backedUp, limiter.legacyCompatible = trailer == TRAILER_BACKED_UP, trailer == TRAILER_COMPATIBLE
    return
  end
  -- Version 0.1.0 copies `retainedUntil` with the rate that it uses.
  for _, rate in ipairs(limiter.state.rates) do rate.retainedUntil = nil end
  limiter.legacyCompatible = state ~= nil
  local encodedBackup = readBackup(limiter.key)
  if encodedBackup then
    local backup = cmsgpack.unpack(encodedBackup)
    state = limiter.state
    state.charged, state.skew = max(state.charged or 0, backup.charged or 0), state.skew or backup.skew
    if restoreRates(state, backup.rates) then limiter.legacyCompatible = false end
    limiter.backedUp, limiter.dirty = true, true
  end
end

local function countFields(fields)
  local count = 0
  for _ in pairs(fields) do count = count + 1 end
  return count
end

local function encodeState(limiter, trailer)
  local state, rate = limiter.state, limiter.state.rates[1]
  if trailer == TRAILER_PLAIN and #state.rates == 1 and state.charged and countFields(state) == 2
    and countFields(rate) == 6 then
    local encode = select(5, createPlainLayout(rate.algorithm, rate.period, rate.count, rate.capacity))
    return encode(rate, state.charged)
  end
  return cmsgpack.pack(state, trailer)
end

local function writeState(limiter, ttlMillis)
  local trailer = not hasLegacyMembers(limiter.key) and TRAILER_PLAIN
    or limiter.legacyCompatible and TRAILER_COMPATIBLE or TRAILER_BACKED_UP
  local encodedState = encodeState(limiter, trailer)
  redis.call('SET', limiter.key, encodedState, 'PX', ttlMillis)
  if trailer == TRAILER_BACKED_UP then
    redis.pcall('SET', limiter.key .. BACKUP_KEY_SUFFIX, encodedState, 'PX', ttlMillis)
  elseif limiter.backedUp then
    redis.pcall('DEL', limiter.key .. BACKUP_KEY_SUFFIX)
  end
end

