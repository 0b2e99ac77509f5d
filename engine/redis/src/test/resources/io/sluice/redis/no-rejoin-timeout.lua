-- Follows clock.lua. The expected weight never expires, so Redis waits for each node however late its heartbeat is.
local server = redis
local redis = {
  call = function(command, key, ...)
    if command == 'SET' and string.find(key, ':roll%-call$') then return server.call('SET', key, (...)) end
    return server.call(command, key, ...)
  end,
  pcall = server.pcall,
}
