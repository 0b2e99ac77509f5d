-- Replaces clock.lua. Limiter states are evaluated, and expire, on a virtual clock that the test sets with a refund to
-- the rule "clock". Heartbeats use the real clock.
local server = redis
local time = server.call('TIME')
local now = time[1] * 1000000 + time[2]
local redis = server
local clockKey = string.match(KEYS[1], '^(.*):rule:')
if clockKey then
  now = tonumber(server.call('GET', clockKey) or 0)
  if KEYS[1] == clockKey .. ':rule:clock' then
    server.call('SET', clockKey, string.format('%d', math.max(now, (struct.unpack('<d', ARGV[2])))))
    return {}
  end
  redis = {
    call = function(command, key, ...)
      local arguments = { ... }
      if command == 'SET' and (string.find(key, ':rule:') or string.find(key, ':report:')) then
        local expiresAt = string.format('%d', now + arguments[3] * 1000)
        return server.call('HSET', key, 'value', arguments[1], 'expiresAt', expiresAt)
      elseif command == 'GET' and (string.find(key, ':rule:') or string.find(key, ':report:')) then
        return now < tonumber(server.call('HGET', key, 'expiresAt') or 0) and server.call('HGET', key, 'value')
      elseif command == 'ZREMRANGEBYSCORE' or command == 'PEXPIRE' then
        -- Heartbeats cannot renew slots as fast as the virtual clock advances, so slots never expire.
        return 0
      elseif command == 'ZRANGEBYSCORE' then
        -- For the same reason, the membership never expires.
        return server.call('ZRANGE', key, 0, 0)
      end
      return server.call(command, key, ...)
    end,
  }
  redis.pcall = redis.call
end
