-- Runs the commands in ARGV[1], which has the format that dump.lua returns. A line that starts with # is a comment.
for line in string.gmatch(ARGV[1], '[^\r\n]+') do
  if string.sub(line, 1, 1) ~= '#' then
    local command = {}
    for word in string.gmatch(line, '%S+') do
      command[#command + 1] = string.gsub(word, '%%(%x%x)', function(hex) return string.char(tonumber(hex, 16)) end)
    end
    redis.call(unpack(command))
  end
end
return 'OK'
