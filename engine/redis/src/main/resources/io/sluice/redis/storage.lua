-- The access to Redis keys that both the fast path and the general path of a limiter need.
local MAX_DURATION = 2 ^ 52

-- Returns the argument of `PX` for a state that matters for `duration` microseconds. The margin is longer than the TTL
-- of a lease or of a waiter entry. Lua 5.4 rejects a fraction for `%d`, where Lua 5.1 truncates it.
local function formatTtl(duration)
  duration = duration + 2 * LEASE_TTL_MICROS
  return string.format('%d', floor((duration < MAX_DURATION and duration or MAX_DURATION) / 1000))
end

-- Returns the backup of the state at `stateKey`, or false. See legacy-nodes.lua.
local function readBackup(stateKey)
  local encodedBackup = redis.pcall('GET', stateKey .. BACKUP_KEY_SUFFIX)
  return type(encodedBackup) == 'string' and encodedBackup
end

-- Returns whether a node of version 0.1.0 may be a member. When one joins, its heartbeat deletes the field.
local legacyMembers
local function hasLegacyMembers(stateKey)
  if legacyMembers == nil then
    local upgraded = redis.pcall('HGET', string.match(stateKey, '^.-}:') .. SHARES_KEY_NAME, UPGRADED_FIELD)
    legacyMembers = not upgraded or upgraded == '0'
  end
  return legacyMembers
end

-- A plain state has only `charged`, one rate with two fields of usage, and TRAILER_PLAIN. It is stored in a fixed layout
-- of MessagePack, which `cmsgpack` and version 0.1.0 read, but which one `struct.unpack` reads faster. Returns
--   the bytes before the first field's value; their `map 16` header differs from all that `cmsgpack` writes
--   the names of the two fields
--   the `struct` format that reads the two fields and `charged` from the bytes that follow
--   the function that encodes (rate, charged)
local function createPlainLayout(code, period, count, capacity)
  -- In MessagePack, 160 + n starts a string of n bytes, 203 a float 64 and 219 a string 32.
  local first, second, firstHeader, secondHeader, format
  if code == SLIDING_WINDOW then
    first, second, firstHeader, secondHeader, format = 'total', 'log', '\165total\203', '\163log\219', '>dxxxxxI4c0xxxxxxxxxd'
  elseif code == FIXED_WINDOW then
    first, second, firstHeader, secondHeader, format = 'used', 'ends', '\164used\203', '\164ends\203', '>dxxxxxxdxxxxxxxxxd'
  else
    first, second, firstHeader, secondHeader, format = 'debt', 'at', '\164debt\203', '\162at\203', '>dxxxxdxxxxxxxxxd'
  end
  local prefix = pack('>c0Bc0dc0dc0dc0', '\222\0\2\165rates\145\134\169algorithm', code, '\166period\203', period,
    '\165count\203', count, '\168capacity\203', capacity, firstHeader)
  return prefix, first, second, format, function(rate, chargedAt)
    local value, chargedHeader = rate[second], '\167charged\203'
    if code == SLIDING_WINDOW then
      return pack('>c0dc0I4c0c0dB', prefix, rate.total, secondHeader, #value, value, chargedHeader, chargedAt, TRAILER_PLAIN)
    end
    return pack('>c0dc0dc0dB', prefix, rate[first], secondHeader, value, chargedHeader, chargedAt, TRAILER_PLAIN)
  end
end

