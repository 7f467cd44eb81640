/* Between steps, a cell has the value at its centre. During one it has its owner's, which differs
 * where that centre lies in a poorer conductor; see solids/materials.h. */
#pragma once

#include "flow/grid/exchange.h"
#include "flow/scalars/conduction.h"
#include "flow/scalars/conservation.h"

QS_INLINE Reach take_owner_value(const ScalarPass *a, const Conduction *c, int k) {
  const int at = place(&a->fields.mesh, c->network.covered[k].i, c->network.covered[k].j);
  Reach reach = {0, 0};
  c->centre_values[k] = a->from[at];
  a->from[at] = a->scalar.owner_values[at];
  note_reach(a->scalar.state, a->from[at], &reach);
  return reach;
}

QS_INLINE void take_owner_value_done(const ScalarPass *a, UNUSED const Conduction *c, Reach reach) {
  widen_bounds(a->scalar.state, reach);
}

/* Before the first step, a centre keeps the value that it was given. */
QS_INLINE void find_centre_value(const ScalarPass *a, const Conduction *c, int k) {
  const CoveredCentre *covered = &c->network.covered[k];
  const int at = place(&a->fields.mesh, covered->i, covered->j);
  a->scalar.owner_values[at] = a->from[at];
  if (steps_taken(a->fields.integrator) > 0) {
    c->centre_values[k] = clamped(a->from[at] + combine(&covered->excess, a->from),
                                  a->scalar.state->low, a->scalar.state->high);
  }
}

QS_INLINE void show_centre_value(const ScalarPass *a, const Conduction *c, int k) {
  const CoveredCentre *covered = &c->network.covered[k];
  a->from[place(&a->fields.mesh, covered->i, covered->j)] = c->centre_values[k];
}

/* From values at the centres alone. A solid takes the mean of those round the cell that lie in it.
 */
QS_INLINE double guess_owner_value(const Mesh *mesh, const CellMaterials *materials,
                                   const Strided *centres, int i, int j) {
  const int owner = materials[place(mesh, i, j)].owner;
  double sum = 0, count = 0;
  for (int k = 0; k < PATCH_CELLS && owner != NO_BODY; k++) {
    const int ci = home_cell(&mesh->axis[0], i + k % 3 - 1),
              cj = home_cell(&mesh->axis[1], j + k / 3 - 1);
    if (materials[place(mesh, ci, cj)].at_centre == owner) {
      sum += source_value(centres, ci, cj);
      count++;
    }
  }
  return count > 0 ? sum / count : source_value(centres, i, j);
}

/* A value that a program leaves as it was keeps its owner's too. */
QS_INLINE void import_owner_value(const ScalarPass *a, const Conduction *c, const Strided *source,
                                  int k) {
  const int i = c->network.covered[k].i, j = c->network.covered[k].j;
  const int at = place(&a->fields.mesh, i, j);
  if (source_value(source, i, j) != a->from[at]) {
    a->scalar.owner_values[at] =
        guess_owner_value(&a->fields.mesh, a->scalar.materials, source, i, j);
  }
}

QS_INLINE ScalarIntegrals reopen_budget(const ScalarPass *a, int i, int j, bool irregular) {
  const int at = place(&a->fields.mesh, i, j);
  const CellMaterials materials = a->scalar.materials[at];
  const double own =
      (materials.owner == materials.at_centre ? a->from : a->scalar.owner_values)[at];
  const double storage = pore_volume(&a->fields.mesh, i, j, irregular);
  return (ScalarIntegrals){storage * own, storage, 0, 0};
}

QS_INLINE void reopen_budget_done(const ScalarPass *a, ScalarIntegrals totals) {
  ScalarState *state = a->scalar.state;
  if (fabs(totals.volume - state->volume) > 1e-10 * totals.volume) {
    state->total = totals.total;
    state->volume = totals.volume;
  }
}
