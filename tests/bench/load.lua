-- For wrk: one thread for each of `clients`, which wire.mjs defines above this text.
local threads = {}

function setup(thread)
  table.insert(threads, thread)
  thread:set("number", #threads)
end

function init()
  wrong = 0
  wrk.method = "POST"
  wrk.body = clients[number].body
  for name, value in pairs(clients[number].headers) do wrk.headers[name] = value end
end

function response(status, _, body)
  if status ~= 200 or not body:find(clients[number].expect, 1, true) then wrong = wrong + 1 end
end

function done()
  local total = 0
  for _, thread in ipairs(threads) do total = total + thread:get("wrong") end
  print("wrong answers: " .. total)
end
