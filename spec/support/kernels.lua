-- The correlation of each kernel, at arrays of distances in correlation lengths.
return {
  squared_exponential = function(a, b) return (-a * a - b * b):exp() end,
  exponential = function(a, b) return (-a:abs() - b:abs()):exp() end,
  radial_exponential = function(a, b) return (-(a * a + b * b):sqrt()):exp() end,
}
