-- Refunds or confirms a cost, or reconciles a lease.
-- KEYS: the limiter state.
-- ARGV: the rule; then the timestamp and cost of a call, whether to refund it, and the lease to reconcile. The cost or
-- the lease can be zero.
local timestamp, cost, refund, leaseExpiresAt, leaseAmount, leaseConsumed = unpack('<ddBddd', ARGV[2])
-- A call has the version of the rule that admitted it, however long ago.
local limiter = loadLimiter(KEYS[1], decodeRule(ARGV[1], 1), cost > 0)
if leaseAmount > 0 then reconcileLease(limiter, leaseExpiresAt, leaseAmount, leaseConsumed) end
if cost > 0 then
  local failuresOnly = limiter.rule.failuresOnly
  local refundable = not failuresOnly or removePendingCall(limiter.state, timestamp, cost, refund == 1)
  for _, rate in ipairs(limiter.state.rates) do
    if refund == 1 and refundable and not (failuresOnly and rate.algorithm == TOKEN_BUCKET) then
      getAlgorithm(rate.algorithm).refund(rate, limiter.now, timestamp, cost)
    end
  end
  limiter.dirty = true
end
saveLimiter(limiter)
return {}
