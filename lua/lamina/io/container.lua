-- A file of named arrays. Every format shows its variables through this one interface, with the
-- axes in the order that the writing program shows them.

---@class lamina.variable
---@field name string with "/" between groups, fields and positions
---@field shape integer[]
---@field dtype lamina.dtype
---@field unit? string
---@field text? boolean MATLAB's characters
---@field by_columns? boolean whether the first axis varies fastest in the file
---@field extent? table where its items lie, if they can be read without the format's library

---Reads a range along one axis of a variable. Its shape, the axis and the result are as stored.
---The arguments after the variable are those of `Container:read`.
---@alias lamina.fetch fun(variable: lamina.variable, ...: any): lamina.array

---@class lamina.container
---@field path string
---@field format string
---@field frames "first"|"last" where the writing program usually has the time axis
---@field customary boolean whether few files have it elsewhere
---@field variables lamina.variable[] those that hold real numbers or text
---@field package named table<string, lamina.variable>
---@field package stored table<string, lamina.variable>
---@field package open? fun(variable: lamina.variable): lamina.npy? nil where `fetch` must read it
---@field package fetch? lamina.fetch
---@field package current? { name: string, items: lamina.npy? } it stays open, to be inflated once
local Container = {}
Container.__index = Container

---@param self lamina.container
local function release(self)
  if self.current and self.current.items then self.current.items:close() end
  self.current = nil
end

---The variable of a name.
---@param name string
---@return lamina.variable?
function Container:find(name) return self.named[name] end

---Reads a variable, or the positions `first` to `last` along one of its axes.
---@param name string
---@param axis? integer
---@param first? integer
---@param last? integer
---@param dtype? lamina.dtype the variable's by default
---@return lamina.array
function Container:read(name, axis, first, last, dtype)
  local open = self.open or error("attempt to use a closed container", 2)
  local variable = self.named[name] or error(("%s holds no array '%s'"):format(self.path, name), 0)
  if not (self.current and self.current.name == name) then
    release(self)
    self.current = { name = name, items = open(self.stored[name]) }
  end
  axis = axis or 1
  first, last = first or 1, last or variable.shape[axis]
  local items, stored_axis = self.current.items, variable.by_columns and #variable.shape + 1 - axis
  local values = items and items:read(stored_axis or axis, first, last, dtype)
    or self.fetch(self.stored[name], stored_axis or axis, first, last, dtype)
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
  release(self)
  self.open, self.fetch = nil, nil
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
    if key ~= "shape" and key ~= "extent" then shown[key] = value end
  end
  return shown
end

---Empty arrays are left out.
---@param self table `path`, `format`, `frames`, `customary`, `open` and perhaps `fetch`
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

---The same for a format that a library lists.
---@param self table without `open`; `fetch` is the library's by default
---@param library lamina.container_library
---@param by_columns? boolean
---@return lamina.container
function container.of_library(self, library, by_columns)
  local stored = library.list(self.path)
  for _, variable in ipairs(stored) do
    variable.by_columns = by_columns
  end
  function self.open(variable) return variable.extent and library.open(self.path, variable) end
  self.fetch = self.fetch or function(...) return library.read(self.path, ...) end
  return container.new(self, stored)
end

return container
