-- Imports the usage that a node recorded locally before the rule had `scope=cluster`. The result is the maximum of the
-- stored and the imported usage, not the sum, because the node's usage may itself have been copied from Redis.
-- KEYS: the limiter state.
-- ARGV: the rule; then the remaining duration of the ban and the consumed amount of each rate.
local limiter = loadLimiter(KEYS[1], (decodeRule(ARGV[1], 1)))
local rule, state = limiter.rule, limiter.state
local remainingBan, offset = unpack('<d', ARGV[2])
for i, rate in ipairs(limiter.rates) do
  local imported = min(rate.capacity, (unpack('<d', ARGV[2], offset + 8 * (i - 1))))
  local missing = imported - rule.algorithm.updateUsage(rate, limiter.now)
  if missing > 0 then rule.algorithm.consume(rate, limiter.now, missing) end
end
extendBan(limiter, remainingBan)
state.charged, limiter.dirty = limiter.now, true
saveLimiter(limiter)
return {}
