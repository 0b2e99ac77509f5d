-- Replaces all console edits if the stored version equals the expected one, and returns the stored hash in any case.
-- KEYS: the edits.
-- ARGV: empty to only read; otherwise the expected version ('' if none is stored), then the new fields and values.
if #ARGV > 0 and (redis.call('HGET', KEYS[1], EDITS_VERSION_FIELD) or '') == ARGV[1] then
  -- At `maxmemory`, Redis rejects only the first write of a script, and never HDEL, so HSET must come first.
  redis.call('HSET', KEYS[1], ARGV[2], ARGV[3])
  -- The hash is never deleted, because it could not be created again while its hash slot migrates.
  local stored = redis.call('HGETALL', KEYS[1])
  for i = 1, #stored, 2 do
    if stored[i] ~= ARGV[2] then redis.call('HDEL', KEYS[1], stored[i]) end
  end
  for i = 2, #ARGV, 2 do
    redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1])
  end
end
return redis.call('HGETALL', KEYS[1])
