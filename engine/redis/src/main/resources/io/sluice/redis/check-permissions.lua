-- Runs every command that the other scripts use, so that a missing ACL permission is reported on connection.
-- The first write fails if Redis cannot write for any other reason.
-- KEYS: a Redis key that nothing else uses.
-- ARGV: the bytes of padding to leave in that key, which count against `maxmemory` in the next run.
local key = KEYS[1]
local firstWrite = redis.pcall('SET', key, '', 'PX', 1000)
if firstWrite.err then
  redis.pcall('DEL', key)
  return firstWrite
end
for _, command in ipairs({
  { 'TIME' }, { 'GET', key }, { 'DEL', key },
  { 'ZADD', key, 0, 'a' }, { 'PEXPIRE', key, 1000 }, { 'ZCARD', key }, { 'ZRANGE', key, 0, 0 },
  { 'ZRANGEBYSCORE', key, 0, 0 }, { 'ZREMRANGEBYSCORE', key, 1, 1 }, { 'ZREM', key, 'a' },
  { 'HGET', key, 'a' }, { 'HGETALL', key }, { 'HDEL', key, 'a' }, { 'HSET', key, 'a', '' }, { 'DEL', key },
}) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then
    return redis.error_reply('NOPERM ' .. command[1] .. ' failed: ' .. reply.err)
  end
end
if ARGV[1] ~= '0' then redis.call('SET', key, string.rep('x', tonumber(ARGV[1])), 'PX', 2000) end
return {}
