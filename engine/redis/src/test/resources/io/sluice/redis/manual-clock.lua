-- Replaces clock.lua so that a test is deterministic. The time, in microseconds, is the value of the Redis key
-- "test-clock", or 0. A TTL is recorded in the hash "test-ttl" instead of being applied. Keys and values are unchanged.
local server = redis
local now = tonumber(server.call('GET', 'test-clock') or 0)
local redis = {
  call = function(command, key, ...)
    local arguments = { ... }
    if command == 'PEXPIRE' then
      return server.call('HSET', 'test-ttl', key, arguments[1])
    elseif command == 'SET' then
      server.call('HSET', 'test-ttl', key, arguments[3])
      return server.call('SET', key, arguments[1])
    end
    return server.call(command, key, ...)
  end,
}
redis.pcall = redis.call

-- A node returns a lease after 20 ms of real time. Dropping that request, with one key and two arguments, keeps it.
if string.find(KEYS[1], ':rule:leased$') and #KEYS == 1 and #ARGV == 2 then return {} end
