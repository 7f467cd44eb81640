/* The decay of a scalar's variance, the integral of its square over the fluid. Exact advection
 * keeps it, so what the advective fluxes destroy measures their numerical diffusion (Burchard and
 * Rennau, 2008). */
#pragma once

#include "flow/scalars/advection.h"

/* Rates, summed: the variance that each kind of diffusion destroys, and the volume that leaves. */
typedef struct {
  double physical, numerical, outflow;
} VarianceDecay;

typedef struct {
  double substep; /* of advection */
  VarianceDecay *result;
} VarianceSample;

/* A cell counts its lower faces. A face's value destroys none if it is Lax and Wendroff's, which
 * is centred in space and time. */
QS_INLINE VarianceDecay sample_variance(const ScalarPass *a, const VarianceSample *sample, int i,
                                        int j, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  VarianceDecay totals = {0};
  if (!is_live(mesh, i, j, irregular)) {
    return totals;
  }
  for (int d = 0; d < 2; d++) {
    const Node n = node_of(mesh, d, i, j);
    const Axis *axis = &mesh->axis[d];
    const double height = face_area(mesh, d, n);
    const double speed = face_velocity(&a->fields, d, i, j, 1, irregular);
    if (!axis->periodic && n.along == axis->cells - 1) {
      totals.outflow += face_area(mesh, d, node_of(mesh, d, i + 1 - d, j + d)) *
                        qs_max(face_velocity(&a->fields, d, i + 1 - d, j + d, 1, irregular), 0);
    }
    if (!axis->periodic && n.along == 0) {
      totals.outflow += height * qs_max(-speed, 0);
      continue;
    }
    const Stencil s = irregular ? irregular_stencil(a, d, n) : plain_stencil(a, d, n);
    const double rise = s.value[2] - s.value[1], shift = speed * sample->substep;
    const double courant = clamped(shift * s.per_depth[speed > 0 ? 0 : 1], -1, 1);
    const double centred = -0.5 * (1 + courant) * rise;
    totals.numerical += 2 * height * speed * rise * (centred - advected_excess(&s, 0, shift));
    totals.physical += 2 * height * open_share_at(mesh, d, i, j, irregular) *
                       a->scalar.diffusivity * rise * rise * s.per_gap[1];
  }
  return totals;
}

QS_INLINE void sample_variance_done(UNUSED const ScalarPass *a, const VarianceSample *sample,
                                    VarianceDecay totals) {
  *sample->result = totals;
}
