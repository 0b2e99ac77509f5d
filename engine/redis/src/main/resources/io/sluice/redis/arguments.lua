-- Decodes the arguments that ScriptCodec encodes.

-- Returns the rule at `offset` of `encoded`, and the offset that follows it. Its array part has its rates.
local function decodeRule(encoded, offset)
  local algorithmCode, burst, warmUpDuration, banDuration, maxSlots, failuresOnly, outagePolicy, rateCount, nextOffset =
    unpack('<BddddBBB', encoded, offset)
  local rule = {
    algorithmCode = algorithmCode, algorithm = getAlgorithm(algorithmCode), warmUpDuration = warmUpDuration,
    banDuration = banDuration, maxSlots = maxSlots, failuresOnly = failuresOnly == 1, outagePolicy = outagePolicy,
    maxCost = 1 / 0,
  }
  for i = 1, rateCount do
    local count, period
    count, period, nextOffset = unpack('<dd', encoded, nextOffset)
    rule[i] = { algorithm = algorithmCode, period = period, count = count, capacity = burst > 0 and burst or count }
    rule.maxCost = min(rule.maxCost, rule[i].capacity)
  end
  return rule, nextOffset
end

-- Returns a call, whose array part has its requests. It is cached, because most calls in one run are equal.
local callsByEncoding = {}
local function decodeCall(encoded)
  if callsByEncoding[encoded] then return callsByEncoding[encoded] end
  local nodeId, offset = unpack('s', encoded, FAST_PATH_HEADER_BYTES + 1)
  local call = { nodeId = nodeId, argumentCount = 1 }
  while offset <= #encoded do
    local rule, requestOffset = decodeRule(encoded, offset)
    local dryRun, enforced, quotaHeaders, cost, requestedLeaseAmount, waited, lateness, maxWait, queuedCost,
      leaseExpiresAt, leaseAmount, leaseConsumed, nextOffset = unpack('<BBBddddddddd', encoded, requestOffset)
    call[#call + 1] = {
      rule = rule, keyCount = rule.maxSlots >= 0 and 5 or 1, dryRun = dryRun == 1, enforced = enforced == 1,
      quotaHeaders = quotaHeaders == 1, cost = cost, requestedLeaseAmount = requestedLeaseAmount, waited = waited,
      lateness = lateness, maxWait = maxWait, queuedCost = queuedCost, leaseExpiresAt = leaseExpiresAt,
      leaseAmount = leaseAmount, leaseConsumed = leaseConsumed, outstandingLeaseAmount = 0,
    }
    offset = nextOffset
    if rule.maxSlots >= 0 then call.argumentCount = 2 end
  end
  callsByEncoding[encoded] = call
  return call
end

