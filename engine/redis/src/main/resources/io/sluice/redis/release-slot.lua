-- Releases a batch of concurrency slots, and returns one reply for each.
-- KEYS: for each slot, the slots of its limiter.
-- ARGV: the token of each slot.
local tokensByKey, replies = {}, {}
for i, key in ipairs(KEYS) do
  tokensByKey[key] = tokensByKey[key] or {}
  table.insert(tokensByKey[key], ARGV[i])
  replies[i] = 0
end
-- One command for each key: while its hash slot migrates, a key that a script has emptied is no longer accessible.
for key, tokens in pairs(tokensByKey) do
  redis.call('ZREM', key, unpack(tokens))
end
return replies
