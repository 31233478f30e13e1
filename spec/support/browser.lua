-- Headless Chromium with a real mouse and keyboard, through its DevTools protocol on a pipe.
local json = require "lamina.json"
local shell = require "spec.support.shell"

local FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \z
  --disable-background-networking --disable-component-update --remote-debugging-pipe \z
  --window-size=1100,900"
local KEY_CODES = { End = 35, Home = 36, ArrowLeft = 37, ArrowRight = 39, ArrowDown = 40 }

local function output_of(line)
  local pipe <close> = io.popen(line)
  return pipe:read "l"
end

local browser = { available = output_of "command -v chromium" ~= nil }

local Tab = {}
Tab.__index = Tab

-- The next message. Uncaught exceptions and requests that leave the page are noted on the way.
function Tab:receive()
  local bytes = {}
  repeat
    bytes[#bytes + 1] = self.replies:read(1) or error("Chromium quit: " .. self.scratch:read "log")
  until bytes[#bytes] == "\0"
  local message = json.decode(table.concat(bytes, "", 1, #bytes - 1))
  if message.method == "Runtime.exceptionThrown" then
    table.insert(self.problems, message.params.exceptionDetails.exception.description)
  elseif message.method == "Network.requestWillBeSent" then
    local url = message.params.request.url
    if url ~= self.url and not url:find "^data:" then table.insert(self.problems, url) end
  end
  self.loaded = self.loaded or message.method == "Page.loadEventFired"
  return message
end

function Tab:call(method, params)
  self.id = self.id + 1
  local request = { id = self.id, method = method, params = params, sessionId = self.session }
  self.requests:write(json.encode(request), "\0"):flush()
  while true do
    local message = self:receive()
    if message.id == self.id then return message.result or error(message.error.message) end
  end
end

function Tab:show(page)
  self.url, self.loaded = ("file://%s/%d.html"):format(self.scratch.dir, self.id), false
  page:save(self.url:sub(#"file://" + 1))
  self:call("Page.navigate", { url = self.url })
  while not self.loaded do
    self:receive()
  end
end

-- The value of a JavaScript expression in `it`, the first element that matches the selector.
function Tab:get(selector, expression)
  local source = ("(it => %s)(document.querySelector(%q))"):format(expression, selector)
  local reply = self:call("Runtime.evaluate", { expression = source, returnByValue = true })
  return reply.exceptionDetails and error(reply.result.description) or reply.result.value
end

-- Moves the mouse to these fractions of an element's width and height.
function Tab:hover(selector, across, down)
  local box = self:get(selector, "(it.scrollIntoView(), it.getBoundingClientRect().toJSON())")
  local event =
    { type = "mouseMoved", x = box.x + across * box.width, y = box.y + down * box.height }
  self:call("Input.dispatchMouseEvent", event)
  return event
end

function Tab:click(selector, across)
  local event = self:hover(selector, across or 0.5, 0.5)
  for _, kind in ipairs { "mousePressed", "mouseReleased" } do
    event.type, event.button, event.clickCount = kind, "left", 1
    self:call("Input.dispatchMouseEvent", event)
  end
end

function Tab:press(selector, key)
  self:get(selector, "it.focus()")
  for _, kind in ipairs { "rawKeyDown", "keyUp" } do
    local event = { type = kind, key = key, windowsVirtualKeyCode = KEY_CODES[key] }
    self:call("Input.dispatchKeyEvent", event)
  end
end

-- Chromium quits when its pipe closes.
function Tab:close()
  self.requests:close()
  self.replies:close()
  self.scratch:remove()
end

function browser.open()
  local tab = setmetatable({ scratch = shell.scratch(), id = 0, problems = {} }, Tab)
  tab.scratch:check "mkfifo replies"
  local sandbox = output_of "id -u" == "0" and "--no-sandbox" or "" -- which root cannot have
  local line =
    "cd %s && timeout 120 chromium %s %s --user-data-dir=profile 3<&0 4>replies >log 2>&1"
  tab.requests = assert(io.popen(line:format(shell.quote(tab.scratch.dir), FLAGS, sandbox), "w"))
  tab.replies = assert(io.open(tab.scratch:path "replies", "rb"))
  local target = tab:call("Target.createTarget", { url = "about:blank" }).targetId
  tab.session = tab:call("Target.attachToTarget", { targetId = target, flatten = true }).sessionId
  for _, domain in ipairs { "Page", "Runtime", "Network" } do
    tab:call(domain .. ".enable")
  end
  return tab
end

return browser
