-- Renews a node's membership and some of its concurrency slots. A member TTL of 0 removes the node.
-- KEYS and ARGV: as named below, then the Redis key and the token of each slot: first the `heldSlotCount` slots that
-- the node holds, then those that it has requested without a response yet. A member is "<weight> <id>".
-- `metrics` is '' if there are none to publish, and `knownWeight` is the total weight that this node last saw.
-- `slotsComplete` is '1' if Redis has all slots of the node after this run.
local nodesKey, sharesKey, metricsKey, editsKey, lastResetKey, expectedWeightKey, upgradedKey = unpack(KEYS, 1, 7)
local member, memberTtlMillis, metrics, slotTtlMillis, knownWeight, rejoinTimeoutMillis, heldSlotCount, slotsComplete =
  unpack(ARGV, 1, 8)
local keyOffset, tokenOffset = 7, 8
local nowMillis = math.floor(now / 1000)

local function renewSlots(slotCount)
  local expiryMillis, renewedKeys = string.format('%d', nowMillis + slotTtlMillis), {}
  for i = 1, slotCount do
    local key = KEYS[keyOffset + i]
    redis.call('ZADD', key, expiryMillis, ARGV[tokenOffset + i])
    renewedKeys[key] = renewedKeys[key] or redis.call('PEXPIRE', key, slotTtlMillis)
  end
end

-- If the membership is lost, the slots are lost too or about to expire, so computeSlotLimit in acquire.lua waits for
-- the expected weight to reconnect. A node that knew a higher weight than the first one to reconnect raises it.
local membershipLost = not readMemberWeight(nodesKey, sharesKey)
local expectedWeight = tonumber(redis.call('GET', expectedWeightKey))
if tonumber(knownWeight) > (expectedWeight or 0) and (expectedWeight or membershipLost) then
  redis.call('SET', expectedWeightKey, knownWeight, 'PX', rejoinTimeoutMillis)
end

-- Redis counts the slots of its members as known, so a node joins only with the last of its slots. The wait for the
-- expected weight lasts while it restores them.
if slotsComplete == '0' and (membershipLost or not redis.call('HGET', sharesKey, member)) then
  renewSlots(tonumber(heldSlotCount))
  redis.call('PEXPIRE', expectedWeightKey, rejoinTimeoutMillis)
  return {}
end

local addedCount = redis.call('ZADD', nodesKey, nowMillis + memberTtlMillis, member)
redis.call('ZADD', upgradedKey, nowMillis + memberTtlMillis, member)
local expiredMembers = redis.call('ZRANGEBYSCORE', nodesKey, '-inf', nowMillis)
for _, expiredMember in ipairs(expiredMembers) do
  redis.call('ZREM', nodesKey, expiredMember)
  redis.call('HDEL', metricsKey, expiredMember)
end

-- Shares are recomputed only when membership changes, so the cost of other heartbeats is independent of cluster size.
if addedCount == 1 or #expiredMembers > 0 or not redis.call('HGET', sharesKey, member)
  or not redis.call('HGET', sharesKey, UPGRADED_FIELD) then
  local liveMembers, totalWeight = redis.call('ZRANGE', nodesKey, 0, -1), 0
  table.sort(liveMembers)
  redis.call('DEL', sharesKey)
  for _, liveMember in ipairs(liveMembers) do
    redis.call('HSET', sharesKey, liveMember, totalWeight)
    totalWeight = totalWeight + string.match(liveMember, '^%d+')
  end
  redis.call('HSET', sharesKey, 'total', totalWeight)
  -- A node of version 0.1.0 is not in `upgradedKey`, and recomputes the shares without this field.
  redis.call('ZREMRANGEBYSCORE', upgradedKey, '-inf', nowMillis)
  redis.call('HSET', sharesKey, UPGRADED_FIELD, #redis.call('ZRANGE', upgradedKey, 0, -1) == #liveMembers and 1 or 0)
end

if metrics ~= '' then
  redis.call('HSET', metricsKey, member, metrics)
end
redis.call('PEXPIRE', nodesKey, slotTtlMillis)
redis.call('PEXPIRE', upgradedKey, slotTtlMillis)
redis.call('PEXPIRE', metricsKey, slotTtlMillis)
redis.call('PEXPIRE', sharesKey, SHARES_TTL_MILLIS)

-- A request that preceded this heartbeat may have been granted a slot that Redis has lost since. So a node that
-- reconnects after a loss also restores its requested slots, and it releases those that were not granted.
local reconnecting = membershipLost or expectedWeight and addedCount == 1
renewSlots(reconnecting and #KEYS - keyOffset or tonumber(heldSlotCount))

-- Heartbeat.Reply decodes this list.
return {
  nowMillis,
  addedCount,
  redis.call('ZCARD', nodesKey),
  tonumber(redis.call('HGET', sharesKey, member) or 0),
  tonumber(redis.call('HGET', sharesKey, 'total')),
  redis.call('HGET', editsKey, EDITS_VERSION_FIELD) or '',
  tonumber(redis.call('GET', lastResetKey) or 0),
}
