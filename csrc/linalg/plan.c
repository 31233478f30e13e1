#include "linalg/plan.h"

#include <string.h>

#include "base/memory.h"
#include "linalg/dissect.h"

static lam_status plant_tree(lam_context *ctx, lam_plan *plan, int32_t *order, lam_part *parts) {
  const lam_system *system = plan->system;
  int32_t count = 0;
  LAM_TRY(lam_dissect(ctx, system, order, parts, &count));
  plan->fronts = lam_calloc(ctx, count, sizeof *plan->fronts);
  if (!plan->fronts) return LAM_ENOMEM;
  plan->front_count = count;
  for (int32_t f = 0; f < count; f++)
    plan->fronts[f] = (lam_front){.begin = parts[f].begin,
                                  .end = parts[f].end,
                                  .child = {parts[f].child[0], parts[f].child[1]}};
  for (int32_t at = 0; at < system->elements; at++)
    plan->elements[at] = (lam_planned_element){.index = order[at], .kind = system->kind[order[at]]};
  return LAM_OK;
}

/* The lowest front whose part holds the elements at both positions. */
static int32_t common_front(const lam_plan *plan, int32_t first, int32_t last) {
  int32_t f = plan->front_count - 1;
  while (plan->fronts[f].child[0] >= 0) {
    int32_t middle = plan->fronts[plan->fronts[f].child[0]].end;
    if (first < middle && last >= middle) break;
    f = plan->fronts[f].child[first >= middle];
  }
  return f;
}

static bool is_node_fixed(const lam_system *system, int32_t dof) {
  const bool *fixed = system->fixed + dof - dof % system->components;
  return fixed[0] && fixed[system->components - 1];
}

/* Gives each front the unknowns that only its part touches, and numbers them front by front. */
static lam_status number_slots(lam_context *ctx, lam_plan *plan) {
  const lam_system *system = plan->system;
  int32_t *first = lam_calloc(ctx, 2 * (int64_t)system->dofs + plan->front_count, sizeof *first);
  if (!first) return LAM_ENOMEM;
  int32_t *last = first + system->dofs;
  int32_t *next = last + system->dofs;
  for (int32_t at = 0, back = system->elements - 1; back >= 0; at++, back--)
    for (int a = 0; a < system->width; a++) {
      last[lam_system_dofs(system, plan->elements[at].index)[a]] = at;
      first[lam_system_dofs(system, plan->elements[back].index)[a]] = back;
    }
  int32_t *owner = plan->slot;
  for (int32_t dof = 0; dof < system->dofs; dof++) {
    if (is_node_fixed(system, dof)) continue;
    owner[dof] = common_front(plan, first[dof], last[dof]);
    plan->fronts[owner[dof]].pivots++;
  }
  for (int32_t f = 0; f < plan->front_count; f++) {
    next[f] = plan->unknowns;
    plan->unknowns += plan->fronts[f].pivots;
  }
  for (int32_t dof = 0, next_fixed = plan->unknowns; dof < system->dofs; dof++) {
    plan->slot[dof] = is_node_fixed(system, dof) ? next_fixed++ : next[owner[dof]]++;
    plan->held[plan->slot[dof]] = system->fixed[dof];
  }
  lam_free(first);
  return LAM_OK;
}

/* Returns the place of `slot` in the front's rising list, where it is added if new. */
static int32_t find_or_insert(lam_front *front, int32_t slot) {
  int32_t row = 0;
  while (row < front->size && front->slot[row] < slot) row++;
  if (row < front->size && front->slot[row] == slot) return row;
  memmove(front->slot + row + 1, front->slot + row, (size_t)(front->size++ - row) * sizeof slot);
  front->slot[row] = slot;
  return row;
}

static void place_element(const lam_plan *plan, lam_front *leaf, int64_t at) {
  int width = plan->system->width, components = plan->system->components;
  const int32_t *dof = lam_system_dofs(plan->system, plan->elements[at].index);
  lam_placement *placed = plan->placement + at * (width / components);
  for (int a = 0; a < width; a++) {
    int32_t slot = plan->element_slot[at * width + a] = plan->slot[dof[a]];
    int32_t row = slot < plan->unknowns ? find_or_insert(leaf, slot) : -1;
    if (a % components != 0) continue;
    int i = a / components;
    for (; i > 0 && placed[i - 1].row < row; i--) placed[i] = placed[i - 1];
    placed[i] = (lam_placement){(int16_t)a, (int16_t)row};
  }
}

static lam_status list_leaf(lam_context *ctx, const lam_plan *plan, lam_front *front) {
  front->slot =
      lam_alloc(ctx, (front->end - front->begin) * plan->system->width, sizeof *front->slot);
  if (!front->slot) return LAM_ENOMEM;
  for (int sweep = 0; sweep < 2; sweep++) /* rows stop moving once every slot is in */
    for (int32_t at = front->begin; at < front->end; at++) place_element(plan, front, at);
  return LAM_OK;
}

/* Merges what the two children have left. */
static lam_status list_branch(lam_context *ctx, const lam_plan *plan, lam_front *front) {
  const lam_front *child[2] = {&plan->fronts[front->child[0]], &plan->fronts[front->child[1]]};
  int32_t row[2] = {child[0]->pivots, child[1]->pivots};
  int64_t room = child[0]->size - row[0] + child[1]->size - row[1] + LAM_FRONT_OVERHANG;
  front->slot = lam_alloc(ctx, 3 * room, sizeof *front->slot);
  if (!front->slot) return LAM_ENOMEM;
  for (int64_t i = 0; i < 3 * room; i++) front->slot[i] = -1;
  front->source[0] = front->slot + room;
  front->source[1] = front->slot + 2 * room;
  for (; row[0] < child[0]->size || row[1] < child[1]->size; front->size++) {
    int32_t head[2];
    for (int c = 0; c < 2; c++)
      head[c] = row[c] < child[c]->size ? child[c]->slot[row[c]] : INT32_MAX;
    int32_t slot = front->slot[front->size] = (int32_t)lam_min(head[0], head[1]);
    for (int c = 0; c < 2; c++)
      if (head[c] == slot) front->source[c][front->size] = row[c]++;
  }
  return LAM_OK;
}

lam_status lam_plan_create(lam_context *ctx, const lam_system *system, lam_plan **out) {
  lam_plan *plan = *out = lam_calloc(ctx, 1, sizeof *plan);
  if (!plan) return LAM_ENOMEM;
  plan->system = system;
  plan->slot = lam_alloc(ctx, system->dofs, sizeof *plan->slot);
  plan->held = lam_alloc(ctx, system->dofs, sizeof *plan->held);
  plan->elements = lam_alloc(ctx, system->elements, sizeof *plan->elements);
  plan->element_slot = lam_alloc(ctx, system->elements, system->width * sizeof(int32_t));
  plan->placement =
      lam_alloc(ctx, system->elements, system->width / system->components * sizeof(lam_placement));
  int32_t *order = lam_alloc(ctx, system->elements, sizeof *order);
  lam_part *parts = lam_alloc(ctx, 2 * (int64_t)system->elements, sizeof *parts);
  bool allocated = plan->slot && plan->held && plan->elements && plan->element_slot &&
                   plan->placement && order && parts;
  lam_status status = allocated ? plant_tree(ctx, plan, order, parts) : LAM_ENOMEM;
  lam_free(order);
  lam_free(parts);
  LAM_TRY(status);
  LAM_TRY(number_slots(ctx, plan));
  for (lam_front *front = plan->fronts; front < plan->fronts + plan->front_count; front++) {
    LAM_TRY(front->child[0] < 0 ? list_leaf(ctx, plan, front) : list_branch(ctx, plan, front));
    plan->largest_front = (int32_t)lam_max(plan->largest_front, front->size);
  }
  return LAM_OK;
}

void lam_plan_free(lam_plan *plan) {
  if (!plan) return;
  for (int32_t f = 0; f < plan->front_count; f++) lam_free(plan->fronts[f].slot);
  lam_free(plan->fronts);
  lam_free(plan->elements);
  lam_free(plan->element_slot);
  lam_free(plan->placement);
  lam_free(plan->held);
  lam_free(plan->slot);
  lam_free(plan);
}
