-- Evaluates a batch of calls in order, and returns one string of responses for each.
-- KEYS: for each request, the limiter state; if its rule has `concurrency`, also the slots, the nodes, the shares and
-- the expected weight.
-- ARGV: for each call, its rules and requests in one argument; if any rule has `concurrency`, also its slot token.
local keys, arguments, keyIndex, argumentIndex = KEYS, ARGV, 1, 1
local replies, replyCount, fastPathsByCall, processCall = {}, 0, {}, nil
while arguments[argumentIndex] do
  local encodedCall, key = arguments[argumentIndex], keys[keyIndex]
  local tryAdmit = fastPathsByCall[encodedCall]
  if tryAdmit == nil then
    tryAdmit = createFastPath(encodedCall, key)
    fastPathsByCall[encodedCall] = tryAdmit
  end
  local reply = tryAdmit and tryAdmit(key)
  if reply then
    keyIndex, argumentIndex = keyIndex + 1, argumentIndex + 1
  else
    processCall = processCall or createGeneralPath()
    reply, keyIndex, argumentIndex = processCall(keyIndex, argumentIndex)
  end
  replyCount = replyCount + 1
  replies[replyCount] = reply
end
return replies
