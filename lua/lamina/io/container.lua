-- A file of named arrays. Every format shows its variables through this one interface, with the
-- axes in the order that the writing program shows them.

---@class lamina.variable
---@field name string with "/" between groups, fields and positions
---@field shape integer[]
---@field dtype lamina.dtype
---@field unit? string
---@field text? boolean MATLAB's characters
---@field by_columns? boolean whether the first axis varies fastest in the file

---Reads a range along one axis of a variable. Its shape, the axis and the result are as stored.
---@alias lamina.fetch fun(v: lamina.variable, axis: integer, from: integer, to: integer): any

---@class lamina.container
---@field path string
---@field format string
---@field frames "first"|"last" where the writing program usually has the time axis
---@field customary boolean whether few files have it elsewhere
---@field variables lamina.variable[] those that hold real numbers or text
---@field package named table<string, lamina.variable>
---@field package stored table<string, lamina.variable>
---@field package fetch? lamina.fetch
---@field package release? fun()
local Container = {}
Container.__index = Container

---The variable of a name.
---@param name string
---@return lamina.variable?
function Container:find(name) return self.named[name] end

---Reads a variable, or the positions `first` to `last` along one of its axes.
---@param name string
---@param axis? integer
---@param first? integer
---@param last? integer
---@return lamina.array
function Container:read(name, axis, first, last)
  local fetch = self.fetch or error("attempt to use a closed container", 2)
  local variable = self.named[name] or error(("%s holds no array '%s'"):format(self.path, name), 0)
  axis = axis or 1
  local stored_axis = variable.by_columns and #variable.shape + 1 - axis or axis
  local values = fetch(self.stored[name], stored_axis, first or 1, last or variable.shape[axis])
  return variable.by_columns and values:transpose() or values
end

---Reads a variable that is one number.
---@param name string
---@return number? value nil unless the variable is one number
function Container:number(name)
  local variable = self.named[name]
  if variable and not variable.text and math.max(table.unpack(variable.shape)) == 1 then
    return self:read(name):flatten()[1]
  end
end

---Reads a variable that is text.
---@param name string
---@return string? text nil unless the variable is a short line of characters
function Container:text(name)
  local variable = self.named[name]
  if variable and variable.text and math.max(table.unpack(variable.shape)) <= 4096 then
    return utf8.char(table.unpack(self:read(name):astype("i32"):flatten():totable()))
  end
end

---Releases the file.
function Container:close()
  if self.fetch and self.release then self.release() end
  self.fetch = nil
end
Container.__close = Container.close

local container = {}

---@param stored lamina.variable
---@return lamina.variable
local function as_shown(stored)
  local shown = { shape = {} }
  for axis, size in ipairs(stored.shape) do
    shown.shape[stored.by_columns and #stored.shape + 1 - axis or axis] = size
  end
  for key, value in pairs(stored) do
    if key ~= "shape" then shown[key] = value end
  end
  return shown
end

---Empty arrays are left out.
---@param self table `path`, `format`, `frames`, `customary`, `fetch` and perhaps `release`
---@param stored lamina.variable[] with their shapes as stored
---@return lamina.container
function container.new(self, stored)
  self.variables, self.named, self.stored = {}, {}, {}
  for _, variable in ipairs(stored) do
    if math.min(table.unpack(variable.shape)) > 0 and not self.named[variable.name] then
      self.named[variable.name], self.stored[variable.name] = as_shown(variable), variable
      table.insert(self.variables, self.named[variable.name])
    end
  end
  return setmetatable(self, Container)
end

return container
