-- Sets `now` to the Redis time in microseconds. A Lua number represents it exactly until the year 2255.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

