-- Returns the total weight of the members, or nil if Redis has lost the membership, and so may have lost slots too.
-- The age of the latest heartbeat decides, because `now` also expires the slots. The TTL of a Redis key is not enough:
-- if Redis pauses during a script, keys expire by the time before the pause while `now` can be the time after it.
local function readMemberWeight(nodesKey, sharesKey)
  local minExpiryMillis = math.floor(now / 1000) - SHARES_TTL_MILLIS + MEMBER_TTL_MILLIS
  local recentMember = redis.call('ZRANGEBYSCORE', nodesKey, minExpiryMillis, '+inf', 'LIMIT', 0, 1)[1]
  return recentMember and tonumber(redis.call('HGET', sharesKey, 'total'))
end

