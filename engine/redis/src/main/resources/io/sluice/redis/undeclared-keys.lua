-- Precedes a script whose keys are passed as arguments, and restores its KEYS and ARGV.
-- ARGV: the number of keys, the keys, then the arguments.
local KEYS, ARGV = (function()
  local keyCount, keys, arguments = tonumber(ARGV[1]), {}, {}
  for i = 2, #ARGV do
    table.insert(i <= keyCount + 1 and keys or arguments, ARGV[i])
  end
  return keys, arguments
end)()
