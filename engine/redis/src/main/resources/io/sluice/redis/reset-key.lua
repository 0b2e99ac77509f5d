-- Deletes a limiter state, and stores the time of the reset. Each node reads that time with its next heartbeat, and
-- invalidates its cached rejections.
-- KEYS: the limiter state, the time of the last reset.
-- ARGV: the TTL of that time, in milliseconds.
redis.call('SET', KEYS[2], string.format('%d', math.floor(now)), 'PX', ARGV[1])
redis.call('DEL', KEYS[1])
-- As in legacy-nodes.lua, the backup is not declared.
redis.pcall('DEL', KEYS[1] .. BACKUP_KEY_SUFFIX)
return {}
