-- Returns each live member with its published metrics.
-- KEYS: the nodes, the metrics.
local reply = {}
for _, member in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], math.floor(now / 1000), '+inf')) do
  reply[#reply + 1] = { member, redis.call('HGET', KEYS[2], member) or '' }
end
return reply
