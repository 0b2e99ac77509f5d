-- Says that a node lives (or, with a life of 0, that it leaves), and renews the slots that it holds.
-- KEYS: nodes, shares, figures, edits, the mark of the last pardon, the roll call, then each slot's key.
-- ARGV: node ("weight id"), its life in ms, its figures or '', a slot's life in ms, the weight of all nodes as this one
-- last knew it, a roll call's length in ms, then each slot's token.
local nodes, shares, figures, edits = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local node, life, slotLife = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[4])
local millis = math.floor(now / 1000)

-- Without its shares, the store has lost the slots too, or they are about to lapse. See takeable in take.lua.
-- A node that knew of more weight than the first one back makes the store wait for that too.
local awaited = tonumber(redis.call('GET', KEYS[6]))
if tonumber(ARGV[5]) > (awaited or 0) and (awaited or not redis.call('HGET', shares, 'total')) then
  redis.call('SET', KEYS[6], ARGV[5], 'PX', ARGV[6])
end

local joined = redis.call('ZADD', nodes, millis + life, node)
local gone = redis.call('ZRANGEBYSCORE', nodes, '-inf', millis)
for _, dead in ipairs(gone) do
  redis.call('ZREM', nodes, dead)
  redis.call('HDEL', figures, dead)
end

-- Shares are laid out only when nodes come or go, so that a steady heartbeat costs the same in a cluster of any size.
if joined == 1 or #gone > 0 or not redis.call('HGET', shares, node) then
  local live, total = redis.call('ZRANGE', nodes, 0, -1), 0
  table.sort(live)
  redis.call('DEL', shares)
  for _, each in ipairs(live) do
    redis.call('HSET', shares, each, total)
    total = total + string.match(each, '^%d+')
  end
  redis.call('HSET', shares, 'total', total)
end

if ARGV[3] ~= '' then
  redis.call('HSET', figures, node, ARGV[3])
end
redis.call('PEXPIRE', nodes, slotLife)
redis.call('PEXPIRE', figures, slotLife)
-- The shares lapse before any live node's slots do, though its last heartbeat came earlier than this one.
redis.call('PEXPIRE', shares, slotLife - 1000)
for i = 7, #KEYS do
  redis.call('ZADD', KEYS[i], millis + slotLife, ARGV[i])
  redis.call('PEXPIRE', KEYS[i], slotLife)
end

return {
  millis,
  joined,
  redis.call('ZCARD', nodes),
  tonumber(redis.call('HGET', shares, node) or 0),
  tonumber(redis.call('HGET', shares, 'total')),
  redis.call('HGET', edits, ':version') or '',
  tonumber(redis.call('GET', KEYS[5]) or 0),
}
