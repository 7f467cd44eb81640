/* Chebyshev-accelerated Jacobi sweeps for a scalar's rate of diffusion.
 *
 * The CPU makes one pass over the grid a sweep, in place. The GPU makes all the planned sweeps on
 * overlapping tiles in one pass, and so moves the iterates from one page of arrays to the other. */
#ifndef RSBFLOW_FLOW_KERNELS_SCALAR_SWEEPS_H
#define RSBFLOW_FLOW_KERNELS_SCALAR_SWEEPS_H

#include "flow/kernels/clock.h"
#include "flow/kernels/scalar.h"

/* After this many sweeps a rougher solution will do: it only corrects the last step's. */
enum { PATIENT_SWEEPS = 12 };
#define FINE_GOAL 1e-4
#define ROUGH_GOAL 1e-2

QS_INLINE Iterates iterates_on(const ScalarPass *a, int page) {
  const Iterates iterates = {page ? a->work.other_page[0] : a->work.iterate,
                             page ? a->work.other_page[1] : a->scalar.last_rate};
  return iterates;
}

QS_INLINE void plan_scalar_sweeps(Sweeps *shared) {
  Sweeps sweeps = *shared;
  for (bool more = true; more && sweeps.planned < MOST_PLANNED_SWEEPS;) {
    const bool hasty = sweeps.done + sweeps.planned >= PATIENT_SWEEPS && sweeps.goal == FINE_GOAL;
    more = plan_two_sweeps(&sweeps, hasty ? ROUGH_GOAL : sweeps.goal);
  }
  *shared = sweeps;
}

QS_INLINE void count_scalar_sweeps(const ScalarPass *a, int once) {
  (void)once;
  Sweeps *sweeps = &a->scalar.state->sweeps;
  sweeps->page ^= a->work.other_page[0] != NULL;
  count_planned_sweeps(sweeps);
  plan_scalar_sweeps(sweeps);
}

QS_INLINE CellLinks cell_links(const ScalarPass *a, int i, int j, bool rim) {
  const Mesh *mesh = &a->fields.mesh;
  if (is_edge_cell(&a->fields, i, j, rim)) {
    return a->work.links[place(mesh, i, j)];
  }
  const Pulls *across = &mesh->axis[0].at_centre, *up = &mesh->axis[1].at_centre;
  const float diffusion = a->scalar.state->sweeps.diffusion;
  const float share = qs_quick_divide(
      diffusion, 1 + diffusion * (across->low[i] + across->high[i] + up->low[j] + up->high[j]));
  const CellLinks links = {
      {share * up->low[j], share * across->high[i], share * up->high[j], share * across->low[i]}};
  return links;
}

QS_INLINE float pull_of(CellLinks links, float south, float east, float north, float west) {
  return links.link[0] * south + links.link[1] * east + links.link[2] * north +
         links.link[3] * west;
}

/* The pull of the neighbours' rates on a cell's own. */
QS_INLINE float neighbours_pull(const ScalarPass *a, const float *x, int i, int j, bool rim) {
  const Mesh *mesh = &a->fields.mesh;
  const CellLinks links = cell_links(a, i, j, rim);
  const int at = place(mesh, i, j);
  return rim ? pull_of(links, x[place_beyond(mesh, i, j, 0)], x[place_beyond(mesh, i, j, 1)],
                       x[place_beyond(mesh, i, j, 2)], x[place_beyond(mesh, i, j, 3)])
             : pull_of(links, x[at - mesh->pitch], x[at + 1], x[at + mesh->pitch], x[at - 1]);
}

QS_INLINE float swept_rate(float weight, float jacobi, float before) {
  return weight * jacobi + (1 - weight) * before;
}

#endif
