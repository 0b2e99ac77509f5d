-- Adds the usage that a node admitted during an outage to the rates of all versions, even past their limits.
-- KEYS: each limiter state; then the highest sequence number of the reporter that has been applied, with its expiry time
-- and the lower numbers that are missing. A retry during a slot migration can arrive after a later report.
-- ARGV: for each limiter state, the rule, and then the remaining ban and a log of (age, cost), oldest first; then the
-- sequence number and its minimum TTL in milliseconds.
local SEQUENCE_FORMAT = '<dd'
local sequenceKey, sequenceNumber = KEYS[#KEYS], tonumber(ARGV[#ARGV - 1])
local stored = redis.call('GET', sequenceKey) or pack(SEQUENCE_FORMAT, 0, 0)
local appliedNumber, expiresAt, firstSkippedOffset = unpack(SEQUENCE_FORMAT, stored)
local isNew, skippedNumbers = sequenceNumber > appliedNumber, {}
for offset = firstSkippedOffset, #stored, 8 do
  local number = unpack('<d', stored, offset)
  if number == sequenceNumber then isNew = true else skippedNumbers[#skippedNumbers + 1] = pack('<d', number) end
end
if not isNew then return {} end
for number = max(appliedNumber + 1, sequenceNumber - MAX_SKIPPED_REPORTS), sequenceNumber - 1 do
  skippedNumbers[#skippedNumbers + 1] = pack('<d', number)
end
local encodedSkipped = table.concat(skippedNumbers, '', max(1, #skippedNumbers - MAX_SKIPPED_REPORTS + 1))
local retention = max(expiresAt - now, 1000 * tonumber(ARGV[#ARGV]))

local function saveSequenceNumber()
  local header = pack(SEQUENCE_FORMAT, max(appliedNumber, sequenceNumber), now + retention)
  redis.call('SET', sequenceKey, header .. encodedSkipped, 'PX', formatTtl(retention))
end

-- At `maxmemory`, Redis rejects only the first write of a script, so a report is applied completely or not at all.
saveSequenceNumber()
for i = 1, #KEYS - 1 do
  local limiter, encodedUsage = loadLimiter(KEYS[i], (decodeRule(ARGV[2 * i - 1], 1))), ARGV[2 * i]
  local remainingBan, firstOffset = unpack('<d', encodedUsage)
  extendBan(limiter, remainingBan)
  local entries = {}
  for offset = firstOffset, #encodedUsage, ENTRY_SIZE do
    local age, cost = unpack(ENTRY_FORMAT, encodedUsage, offset)
    entries[#entries + 1] = pack(ENTRY_FORMAT, limiter.now - age, cost)
  end
  if #entries > 0 then
    local log = table.concat(entries)
    for _, rate in ipairs(limiter.state.rates) do
      local algorithm = getAlgorithm(rate.algorithm)
      algorithm.addUsage(rate, limiter.now, rate.log and { log = log } or replayLog(rate, log, limiter.now))
      -- A repeated report must be ignored for as long as any version counts its usage.
      retention = max(retention, rate.period, algorithm.computeTtl(rate, limiter.now))
    end
    limiter.state.charged = limiter.now
  end
  -- New rates are saved even without usage, because the next usage in the report may be for the same key.
  limiter.dirty = true
  saveLimiter(limiter)
end
saveSequenceNumber()
return {}
