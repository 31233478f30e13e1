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
    owner[dof] =
        dof % system->components ? owner[dof - 1] : common_front(plan, first[dof], last[dof]);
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

/* Lists the slots of a leaf's elements. `row_of` is -1 for each, and becomes its row. */
static void list_slots(const lam_plan *plan, lam_front *leaf, int32_t *row_of) {
  int width = plan->system->width;
  for (int64_t at = leaf->begin; at < leaf->end; at++)
    for (int a = 0; a < width; a++) {
      int32_t slot = plan->slot[lam_system_dofs(plan->system, plan->elements[at].index)[a]];
      plan->element_slot[at * width + a] = slot;
      if (slot >= plan->unknowns || row_of[slot] >= 0) continue;
      int32_t row = row_of[slot] = leaf->size++;
      for (; row > 0 && leaf->slot[row - 1] > slot; row--) leaf->slot[row] = leaf->slot[row - 1];
      leaf->slot[row] = slot;
    }
  for (int32_t row = 0; row < leaf->size; row++) row_of[leaf->slot[row]] = row;
}

static void place_element(const lam_plan *plan, int64_t at, const int32_t *row_of) {
  int width = plan->system->width, components = plan->system->components;
  lam_placement *placed = plan->placement + at * (width / components);
  for (int node = 0, a = 0; a < width; node++, a += components) {
    int32_t row = row_of[plan->element_slot[at * width + a]];
    int i = node;
    for (; i > 0 && placed[i - 1].row < row; i--) placed[i] = placed[i - 1];
    placed[i] = (lam_placement){(int16_t)a, (int16_t)row};
  }
}

static lam_status list_leaf(lam_context *ctx, const lam_plan *plan, lam_front *leaf,
                            int32_t *row_of) {
  leaf->slot = lam_alloc(ctx, (leaf->end - leaf->begin) * plan->system->width, sizeof *leaf->slot);
  if (!leaf->slot) return LAM_ENOMEM;
  list_slots(plan, leaf, row_of);
  for (int32_t at = leaf->begin; at < leaf->end; at++) place_element(plan, at, row_of);
  for (int32_t row = 0; row < leaf->size; row++) row_of[leaf->slot[row]] = -1;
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

static lam_status list_fronts(lam_context *ctx, lam_plan *plan) {
  int32_t *row_of = lam_alloc(ctx, plan->system->dofs, sizeof *row_of);
  if (!row_of) return LAM_ENOMEM;
  memset(row_of, -1, (size_t)plan->system->dofs * sizeof *row_of);
  lam_status status = LAM_OK;
  for (int32_t f = 0; f < plan->front_count && status == LAM_OK; f++) {
    lam_front *front = &plan->fronts[f];
    status =
        front->child[0] < 0 ? list_leaf(ctx, plan, front, row_of) : list_branch(ctx, plan, front);
    plan->largest_front = (int32_t)lam_max(plan->largest_front, front->size);
  }
  lam_free(row_of);
  return status;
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
  return list_fronts(ctx, plan);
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
