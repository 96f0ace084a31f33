-- For wrk: one thread for each client. wire.mjs defines `folder` and `seconds` above this text.
-- wrk's own rate counts what early threads do before its clock starts, so answers are counted here,
-- in one span for all threads.
local ffi = require("ffi")
ffi.cdef("int gettimeofday(long *time, void *zone);")
local time = ffi.new("long[2]")
local threads = {}

local function now()
  ffi.C.gettimeofday(time, nil)
  return tonumber(time[0]) + tonumber(time[1]) / 1e6
end

function setup(thread)
  start = start or now() + 1
  table.insert(threads, thread)
  thread:set("number", #threads)
  thread:set("start", start)
end

function init()
  local client = dofile(folder .. "/" .. number .. ".lua")
  wrong, counted, turn, calls = 0, 0, 0, client.calls
  for _, call in ipairs(calls) do
    call.request = wrk.format("POST", nil, client.headers, call.body)
  end
end

function request()
  turn = turn % #calls + 1
  return calls[turn].request
end

function response(status, _, body)
  if status ~= 200 or not body:find(calls[turn].expect, 1, true) then wrong = wrong + 1 end
  local elapsed = now() - start
  if elapsed >= 0 and elapsed < seconds then counted = counted + 1 end
end

function done()
  for _, name in ipairs({ "wrong", "counted" }) do
    local total = 0
    for _, thread in ipairs(threads) do total = total + thread:get(name) end
    print(name .. " answers: " .. total)
  end
end
