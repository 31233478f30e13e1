-- The mean of a network's weights at several moments, which is steadier than those of any one.

---@class lamina.weight_average
---@field private weights table<string, lamina.array>
---@field sums table<string, lamina.array>
---@field count integer
local Average = {}
Average.__index = Average

---Counts the weights as they are now.
function Average:add()
  self.count = self.count + 1
  for name, values in pairs(self.weights) do
    self.sums[name] = values:astype "f64" + (self.sums[name] or 0)
  end
end

---Gives the network the mean of those counted, if there are any.
function Average:apply()
  for name, sum in pairs(self.sums) do
    self.weights[name]:assign(sum / self.count)
  end
end

---@param net lamina.network
---@return lamina.weight_average
return function(net)
  return setmetatable({ weights = net:parameters(), sums = {}, count = 0 }, Average)
end
