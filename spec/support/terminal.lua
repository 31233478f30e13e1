-- lamina in a real terminal: a tmux server of its own, whose socket is in a scratch folder.
local shell = require "spec.support.shell"

local PATIENCE_SECONDS = 60
local TMUX = "tmux -u -S socket -f /dev/null "

local Terminal = {}
Terminal.__index = Terminal

function Terminal:tmux(words) return self.scratch:check(TMUX .. words) end

function Terminal:screen()
  return (self:tmux("capture-pane -p -J -S -"):gsub(" +\n", "\n"):gsub("%s+$", ""))
end

-- Waits until the screen matches, and returns it.
function Terminal:expect(pattern)
  local deadline = os.time() + PATIENCE_SECONDS
  while true do
    local screen = self:screen()
    if screen:find(pattern) then return screen end
    if os.time() > deadline then error(("no %q on the screen:\n%s"):format(pattern, screen), 2) end
    os.execute "sleep 0.01"
  end
end

function Terminal:press(keys) self:tmux("send-keys " .. keys) end

function Terminal:type(text) self:tmux("send-keys -l -- " .. shell.quote(text)) end

function Terminal:enter(line) self:type(line .. "\r") end

function Terminal:__close() self:tmux "kill-server" end

-- Runs a command, and prints its status when it ends. Hold the result with <close>.
return function(scratch, command)
  local terminal = setmetatable({ scratch = scratch }, Terminal)
  local line =
    'trap : INT; export XDG_STATE_HOME="$PWD/state"; %s; echo "status $?"; exec sleep 600'
  terminal:tmux("new-session -d -x 80 -y 30 sh -c " .. shell.quote(line:format(command)))
  return terminal
end
