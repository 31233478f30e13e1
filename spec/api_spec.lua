local api = require "lamina.api"
local declarations = require "lamina.api.declarations"
local lamina = require "lamina"
local shell = require "spec.support.shell"
local sorted_keys = require("lamina.options").sorted_keys

-- One object of each public class that is written in C.
local function native_objects(scratch)
  local nn, mesh = lamina.nn, lamina.mesh.layered { width = 1, pairs = 1, bulk = 1, fusion = 1 }
  local solver = lamina.fem.elastic { mesh = mesh, poisson = 0.3, fix = { bottom = "xy" } }
  local net = nn.sequential { nn.linear(1, 1) }
  return {
    array = lamina.array.zeros(1),
    spool = lamina.array.spool(scratch.dir),
    stream = lamina.random.stream { seed = 1 },
    histogram = lamina.histogram { bins = 1, range = { 0, 1 } },
    mesh = mesh,
    field = lamina.field.kl { mesh = mesh, length = 1 },
    elastic = solver,
    solution = solver:solve(1),
    network = net,
    optimiser = nn.adam(net),
    loss = nn.mse(),
  }
end

-- Arrays index by a function, which holds the methods.
local function methods_of(object)
  local index = getmetatable(object).__index
  return type(index) == "table" and index or select(2, debug.getupvalue(index, 1))
end

describe("the declarations", function()
  it("cover every public function", function() assert.same({}, api.undeclared) end)

  it("describe every public module, function and method", function()
    local silent = {}
    for name, entry in pairs(api.entries) do
      silent[#silent + 1] = entry.text == "" and name or nil
    end
    assert.same({}, silent)
  end)

  it("have examples that compile and pass only declared options", function()
    for name, entry in pairs(api.entries) do
      assert(load(entry.example or "", name))
      local known, options = {}, (entry.example or ""):match "%b{}" or "{}"
      for _, row in ipairs(api.details(entry)) do
        known[row.label:match "[%w_]*"] = true
      end
      for key in options:sub(2, -2):gsub("%b{}", ""):gmatch "([%w_]+) =" do
        assert(known[key], ("%s has no option %s"):format(name, key))
      end
    end
  end)

  it("of a C module are its functions, no more and no fewer", function()
    local faults = {}
    for module, entries in pairs(declarations.bindings) do
      local loaded = require(module)
      for _, entry in ipairs(entries) do
        if not declarations.bound(module, entry) then
          table.insert(faults, ("%s has no %s"):format(module, entry.name))
        end
      end
      for name, value in pairs(type(loaded) == "table" and loaded or {}) do
        if type(value) == "function" and not declarations.of_function(value) then
          table.insert(faults, ("%s does not declare %s"):format(module, name))
        end
      end
    end
    assert.equal("", table.concat(faults, "\n"))
  end)

  it("of a module's fields all exist", function()
    for _, module in ipairs(declarations.types.lamina.fields) do
      assert.is_not_nil(lamina[module.name], module.name)
      for _, field in ipairs(declarations.fields(module.type)) do
        assert.is_not_nil(lamina[module.name][field.name], module.name .. "." .. field.name)
      end
    end
  end)

  it("of the options for reading a file are the readers' own", function()
    local declared = {}
    for _, field in ipairs(declarations.fields "lamina.read_options") do
      declared[field.name] = true
    end
    assert.same(sorted_keys(require("lamina.io.read").rules()), sorted_keys(declared))
  end)

  it("of a C class are its methods, no more and no fewer", function()
    local scratch <close> = shell.scratch()
    local objects = native_objects(scratch)
    for name, class in pairs(api.types) do
      if class.is_native and next(class.members) then
        local object = assert(objects[name:match "[^.]*$"], "no object to check for " .. name)
        assert.same(sorted_keys(methods_of(object)), sorted_keys(class.members), name)
      end
    end
  end)
end)

describe("the reference", function()
  it("is what `make reference` writes", function()
    local scratch <close> = shell.scratch()
    local root = shell.quote(shell.ROOT)
    scratch:check(('cd %s && lamina tools/reference.lua "$OLDPWD"'):format(root))
    for _, path in ipairs { "docs/reference", "lua/lamina/api/examples.json" } do
      local difference = scratch:run(("diff -r %s/%s %s"):format(root, path, path))
      assert(difference.status == 0, "run `make reference`:\n" .. difference.out)
    end
  end)
end)

describe("help", function()
  local function help(subject)
    local printed, print = {}, _G.print
    rawset(_G, "print", function(text) table.insert(printed, text) end)
    local ok, problem = pcall(lamina.help, subject)
    rawset(_G, "print", print)
    assert(ok, problem)
    return table.concat(printed, "\n")
  end

  it("gives a function's signature, units and example", function()
    local text = help(lamina.fem.elastic)
    assert.matches("^lamina.fem.elastic%(options%) %-> lamina.elastic\n", text)
    assert.matches("thickness%? +number: mm", text)
    assert.matches("Example:\n.*fem.elastic {", text)
    assert.equal(text, help "fem.elastic")
    assert.equal(text, help "lamina.fem.elastic")
  end)

  it("knows methods, objects and modules", function()
    local values = lamina.array.zeros(1)
    assert.matches("^array:reshape%(shape%)", help(values.reshape))
    assert.equal(help(values.reshape), help "array.reshape")
    assert.matches("^figure:line", help(lamina.plot.figure().line))
    assert.matches("\n  :reshape ", help(values))
    assert.matches("\n  layered ", help(lamina.mesh))
    assert.matches("\n  thermo ", help())
    assert.matches("^lamina.nn.lstm", help "lstm")
  end)

  it("has a page for every name", function()
    for name in pairs(api.entries) do
      assert.equal(name, help(name):sub(1, #name))
    end
  end)

  it("suggests the nearest name", function()
    assert.error_matches(function() lamina.help "mesh.layerd" end, "did you mean 'mesh.layered'")
    assert.error_matches(function() lamina.help(print) end, "no help on this function")
  end)
end)
