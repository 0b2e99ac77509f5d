-- Follows a clock. As on a store with Lua 5.4, `%d` rejects a fraction.
local string = setmetatable({
  format = function(format, number)
    assert(number % 1 == 0, 'number has no integer representation')
    return string.format(format, number)
  end,
}, { __index = string })
