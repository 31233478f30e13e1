-- Scores of predicted classes.
local array = require "lamina.array"
local core = require "lamina.core.stats"
local groups = require "lamina.stats.groups"
local input = require "lamina.stats.input"
local options = require "lamina.options"

local fail, finite, shape_text = input.fail, input.finite, input.shape_text

local classification = {}

---@param truth any
---@param other any
---@param name string
---@return lamina.array, lamina.array
local function paired(truth, other, name)
  truth, other = finite(truth, "truth"), finite(other, name)
  if shape_text(truth) ~= shape_text(other) then
    fail("truth and %s need one shape, got %s and %s", name, shape_text(truth), shape_text(other))
  end
  return truth:flatten(), other:flatten()
end

---The greatest value that counts as negative: 1 for the class numbers 1 and 2, and 0 for masks.
---@param ... lamina.array
---@return integer
local function negative_value(...)
  local mask, classes = false, false
  for _, values in ipairs { ... } do
    local lowest, highest = values:min(), values:max()
    if lowest < 0 then fail("classes and masks must not be negative, got %g", lowest) end
    if values:ne(values:floor()):any() then
      fail "classes and masks hold whole numbers; compare scores with a threshold first"
    end
    if lowest >= 1 and highest == 2 then classes = true end
    if lowest == 0 or highest > 2 then mask = true end
  end
  if mask and classes then fail "one input holds the classes 1 and 2, and the other is a mask" end
  return classes and 1 or 0
end

---@param values lamina.array
---@param what string
---@return lamina.array classes 1 for zero and 2 for the mask's other value
local function mask_classes(values, what)
  local marked = values:ne(0)
  if values:ne(marked * values:max()):any() then
    fail("class numbers count from 1, and a mask has two values; %s is neither", what)
  end
  return marked + 1
end

---Counts the samples by true and predicted class. Masks give class 1 for zero and 2 otherwise.
---@param truth lamina.array|table class numbers from 1, or a mask
---@param predicted lamina.array|table of the same shape
---@param given? { classes: integer? } by default the highest number, and at least 2
---@return lamina.array counts i32 `[true class, predicted class]`
function classification.confusion(truth, predicted, given)
  local o = options.read(given, { classes = { "count" } })
  truth, predicted = paired(truth, predicted, "predicted")
  if truth:min() == 0 or predicted:min() == 0 then
    truth, predicted = mask_classes(truth, "truth"), mask_classes(predicted, "predicted")
  end
  truth, predicted =
    input.whole_numbers(truth, "truth"), input.whole_numbers(predicted, "predicted")
  local highest = math.floor(math.max(truth:max(), predicted:max()))
  local classes = o.classes or math.max(highest, 2)
  if highest > classes then
    fail("there are %d classes, but one is numbered %d", classes, highest)
  end
  if classes > 1024 then fail("a confusion matrix has at most 1024 classes, got %d", classes) end
  local counts = groups.sizes((truth - 1) * classes + predicted, classes * classes)
  return counts:reshape({ classes, classes }):astype "i32"
end

---@class lamina.binary_scores
---@field tp integer
---@field fp integer
---@field tn integer
---@field fn integer
---@field accuracy number
---@field tpr number
---@field tnr number
---@field precision number
---@field f1 number
---@field iou number

---@param part integer
---@param whole integer
---@return number
local function ratio(part, whole) return whole > 0 and part / whole or 0.0 end

---Counts and rates for two classes. A rate with nothing to divide by is 0.
---@param truth lamina.array|table a mask, whose non-zero items are positive, or classes 1 and 2
---@param predicted lamina.array|table of the same shape
---@return lamina.binary_scores
function classification.binary_scores(truth, predicted)
  truth, predicted = paired(truth, predicted, "predicted")
  local negative = negative_value(truth, predicted)
  local real, called = truth:gt(negative), predicted:gt(negative)
  local tp = math.floor(real:minimum(called):sum())
  local fp, fn = math.floor(called:sum()) - tp, math.floor(real:sum()) - tp
  local tn = #truth - tp - fp - fn
  return {
    tp = tp,
    fp = fp,
    tn = tn,
    fn = fn,
    accuracy = (tp + tn) / #truth,
    tpr = ratio(tp, tp + fn),
    tnr = ratio(tn, tn + fp),
    precision = ratio(tp, tp + fp),
    f1 = ratio(2 * tp, 2 * tp + fp + fn),
    iou = ratio(tp, tp + fp + fn),
  }
end

---The receiver operating characteristic: the rates when scores from each threshold up are positive.
---@param truth lamina.array|table as for `binary_scores`
---@param scores lamina.array|table of the same shape
---@return { fpr: lamina.array, tpr: lamina.array, thresholds: lamina.array, auc: number }
function classification.roc(truth, scores)
  truth, scores = paired(truth, scores, "scores")
  local real = truth:gt(negative_value(truth))
  if real:all() or not real:any() then fail "a ROC curve needs both classes in truth" end
  local points, auc = core.roc(core.sort(scores:select(real)), core.sort(scores:select(real:eq(0))))
  local function column(i) return array.from(points:slice({}, i)) end
  return { fpr = column(1), tpr = column(2), thresholds = column(3), auc = auc }
end

return classification
