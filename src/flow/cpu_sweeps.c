/* Each sweep overwrites the iterate before last. They come in pairs. */
#include "flow/cpu_sweeps.h"

#include "quadsparse/cpu_loops.h"

typedef struct {
  Fields fields;
  Iterates from[2]; /* by component */
  float *to[2];
  float weight, memory; /* the memory is 0 where the iterate before last is zero, and else 1 */
} VelocitySweep;

/* The value a step away along an axis, across its seam where there is one. */
QS_INLINE float beside(const float *x, const Axis *axis, int k, int step, ptrdiff_t stride,
                       bool rim) {
  if (rim && axis->periodic) {
    return x[stride * (qs_wrap(k + step, axis->cells) - k)];
  }
  return rim && (k + step < 0 || k + step > axis->cells) ? 0 : x[stride * step];
}

QS_INLINE float swept_component(const VelocitySweep *a, DriftSource source, int c, int i, int j,
                                bool rim) {
  const Fields *f = &a->fields;
  const Axis *axis = f->mesh.axis;
  const int at = place(&f->mesh, i, j), pitch = f->mesh.pitch;
  const SweepStencil s = sweep_stencil(f, source, c, i, j, rim);
  const float *x = a->from[c].newest + at;
  const Compass around = {beside(x, &axis[0], i, -1, 1, rim), beside(x, &axis[0], i, 1, 1, rim),
                          beside(x, &axis[1], j, -1, pitch, rim),
                          beside(x, &axis[1], j, 1, pitch, rim)};
  return swept_velocity(s.links, f->sweep_rhs[c][at], around, a->memory * a->from[c].before[at],
                        a->weight);
}

QS_INLINE void sweep_both(const VelocitySweep *a, DriftSource source, int i, int j, bool rim) {
  const float u = swept_component(a, source, 0, i, j, rim),
              v = swept_component(a, source, 1, i, j, rim);
  a->to[0][place(&a->fields.mesh, i, j)] = u;
  a->to[1][place(&a->fields.mesh, i, j)] = v;
}

QS_INLINE void sweep_plainly(const VelocitySweep *a, int i, int j, bool rim) {
  sweep_both(a, NO_DRIFT, i, j, rim);
}

QS_INLINE void sweep_leaning(const VelocitySweep *a, int i, int j, bool rim) {
  sweep_both(a, STORED_DRIFT, i, j, rim);
}

QS_CPU_GRID(sweep_plainly, VelocitySweep)
QS_CPU_GRID(sweep_leaning, VelocitySweep)

QS_INLINE void apply_sweeps(const VelocitySweep *a, int i, int j, bool rim) {
  const Fields *f = &a->fields;
  const int at = place(&f->mesh, i, j);
  const double u = viscous_change(f, 0, i, j, rim, a->from[0].newest[at]),
               v = viscous_change(f, 1, i, j, rim, a->from[1].newest[at]);
  velocity_at(f, 0, 0)[at] += u;
  velocity_at(f, 1, 0)[at] += v;
}

QS_CPU_GRID(apply_sweeps, VelocitySweep)

void sweep_velocity_in_place(QsBackend *backend, const Fields *fields, QsGrid nodes) {
  const Sweeps *sweeps = &fields->clock->sweeps;
  const Iterates *page = fields->sweep_pages[0];
  VelocitySweep sweep = {.fields = *fields};
  for (int c = 0; c < 2; c++) {
    sweep.from[c] =
        sweeps->done > 0 ? page[c] : (Iterates){fields->sweep_rhs[c], fields->sweep_rhs[c]};
  }
  for (int k = 0; k < sweeps->planned; k++) {
    sweep.weight = sweeps->weights[k];
    sweep.memory = sweeps->done + k > 0 ? 1 : 0;
    for (int c = 0; c < 2; c++) {
      sweep.to[c] = k % 2 == 0 ? page[c].before : page[c].newest;
    }
    (leans(fields) ? run_sweep_leaning : run_sweep_plainly)(backend, &sweep, nodes);
    for (int c = 0; c < 2; c++) {
      sweep.from[c] = (Iterates){sweep.to[c], sweep.from[c].newest};
    }
  }
  if (!sweeps->running) {
    run_apply_sweeps(backend, &sweep, nodes);
  }
}

typedef struct {
  ScalarPass pass;
  Iterates iterates;
  float weight;
} ScalarSweep;

QS_INLINE void sweep_scalar(const ScalarSweep *a, int i, int j, bool rim) {
  const int at = place(&a->pass.fields.mesh, i, j);
  const float pull = neighbours_pull(&a->pass, a->iterates.newest, i, j, rim);
  a->iterates.before[at] =
      swept_rate(a->weight, a->pass.work.rhs[at] + pull, a->iterates.before[at]);
}

QS_CPU_GRID(sweep_scalar, ScalarSweep)

void sweep_scalar_in_place(QsBackend *backend, const ScalarPass *pass, QsGrid cells) {
  const Sweeps *sweeps = &pass->scalar.state->sweeps;
  Iterates iterates = iterates_on(pass, 0);
  for (int k = 0; k < sweeps->planned; k++) {
    run_sweep_scalar(backend, &(ScalarSweep){*pass, iterates, sweeps->weights[k]}, cells);
    iterates = (Iterates){iterates.before, iterates.newest};
  }
}
