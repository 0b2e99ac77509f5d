-- Returns the commands that recreate every Redis key: one for each line, with percent-encoded arguments.
-- If ARGV[1] is "decode", MessagePack values are shown as text with sorted fields, because field order is unspecified.
local function encodeBytes(bytes)
  return (string.gsub(bytes, '[^%w:{}/_.=-]', function(char) return string.format('%%%02X', string.byte(char)) end))
end

local function formatValue(value)
  if type(value) == 'number' then return string.format('%.17g', value) end
  if type(value) == 'string' then return '"' .. encodeBytes(value) .. '"' end
  local fields = {}
  for name, field in pairs(value) do
    fields[#fields + 1] = name .. '=' .. formatValue(field)
  end
  table.sort(fields)
  return '{' .. table.concat(fields, ',') .. '}'
end

local lines = {}
local function addLine(...)
  lines[#lines + 1] = table.concat({ ... }, ' ')
end

for _, key in ipairs(redis.call('KEYS', '*')) do
  local keyType = redis.call('TYPE', key).ok
  if keyType == 'string' then
    local value = redis.call('GET', key)
    local decode = ARGV[1] == 'decode' and string.find(key, ':rule:')
    addLine('SET', key, decode and formatValue(cmsgpack.unpack(value)) or encodeBytes(value))
  elseif keyType == 'hash' then
    local entries = redis.call('HGETALL', key)
    for i = 1, #entries, 2 do
      addLine('HSET', key, encodeBytes(entries[i]), encodeBytes(entries[i + 1]))
    end
  else
    local entries = redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')
    for i = 1, #entries, 2 do
      addLine('ZADD', key, entries[i + 1], encodeBytes(entries[i]))
    end
  end
end
table.sort(lines)
return table.concat(lines, '\n')
