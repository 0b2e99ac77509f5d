-- A wrk script: requests the given paths round-robin, each for a short time slice, and prints the request count of each.
-- The machine's speed drifts from second to second, and short slices spread that drift evenly over the paths.
local ffi = require("ffi")
ffi.cdef("typedef struct { long seconds, micros; } timeval; int gettimeofday(timeval*, void*);")

-- A prime, so that no periodic task of the server always coincides with the same path.
local SLICE_MILLIS = 47
-- Every request has a random one of these API keys, so that all paths parse the same headers.
local KEY_COUNT = 8192

local now = ffi.new("timeval")
local requests = {}
local worker_thread
-- Global, so that done() can read it from the worker thread.
request_counts = {}

function setup(thread)
  worker_thread = thread
end

function init(paths)
  for i, path in ipairs(paths) do
    requests[i] = {}
    for key = 1, KEY_COUNT do
      requests[i][key] = wrk.format("GET", path, { ["Api-Key"] = "user-" .. key })
    end
    request_counts[i] = 0
  end
end

function request()
  ffi.C.gettimeofday(now, nil)
  local millis = tonumber(now.seconds) * 1000 + tonumber(now.micros) / 1000
  local path_index = math.floor(millis / SLICE_MILLIS) % #requests + 1
  request_counts[path_index] = request_counts[path_index] + 1
  return requests[path_index][math.random(KEY_COUNT)]
end

function done(summary)
  print("rejected " .. summary.errors.status .. " of " .. table.concat(worker_thread:get("request_counts"), " "))
end
