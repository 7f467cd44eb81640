/* Each sweep overwrites the iterate before last. They come in pairs. */
#include "flow/cpu_sweeps.h"

#include "quadsparse/cpu_loops.h"

typedef struct {
  Fields fields;
  SweepSystem system;
  Iterates from;
  float *to;
  float weight, memory; /* the memory is 0 where the iterate before last is zero, and else 1 */
} Sweep;

QS_INLINE void sweep_node(const Sweep *a, bool leaning, int i, int j, bool rim) {
  const int at = place(&a->fields.mesh, i, j);
  const float plain =
      jacobi_at(&a->fields, &a->system, leaning, a->system.rhs[at], a->from.newest, i, j, rim);
  a->to[at] = accelerated(plain, a->memory * a->from.before[at], a->weight);
}

QS_INLINE void sweep_plainly(const Sweep *a, int i, int j, bool rim) {
  sweep_node(a, false, i, j, rim);
}

QS_INLINE void sweep_leaning(const Sweep *a, int i, int j, bool rim) {
  sweep_node(a, true, i, j, rim);
}

QS_INLINE void apply_sweeps(const Sweep *a, int i, int j, bool rim) {
  const Fields *f = &a->fields;
  const int c = a->system.component, at = place(&f->mesh, i, j);
  velocity_at(f, c, 0)[at] += viscous_change(f, c, i, j, rim, a->from.newest[at]);
}

QS_CPU_GRID(sweep_plainly, Sweep)
QS_CPU_GRID(sweep_leaning, Sweep)
QS_CPU_GRID(apply_sweeps, Sweep)

static void sweep_system(QsBackend *backend, const Fields *fields, SweepSystem system,
                         QsGrid grid) {
  const Sweeps *sweeps = system.sweeps;
  const Iterates page = system.pages[0];
  const bool velocity = system.component != CELL_CENTRED, fresh = velocity && sweeps->done == 0;
  Sweep sweep = {*fields, system, .from = fresh ? (Iterates){system.rhs, system.rhs} : page};
  for (int k = 0; k < sweeps->planned; k++) {
    sweep.weight = sweeps->weights[k];
    sweep.memory = fresh && k == 0 ? 0 : 1;
    sweep.to = k % 2 == 0 ? page.before : page.newest;
    (sweeps->lean != 0 ? run_sweep_leaning : run_sweep_plainly)(backend, &sweep, grid);
    sweep.from = (Iterates){sweep.to, sweep.from.newest};
  }
  if (velocity && !sweeps->running) {
    run_apply_sweeps(backend, &sweep, grid);
  }
}

void sweep_velocity_in_place(QsBackend *backend, const Fields *fields, QsGrid nodes) {
  sweep_system(backend, fields, fields->swept[0], nodes);
  sweep_system(backend, fields, fields->swept[1], nodes);
}

void sweep_scalar_in_place(QsBackend *backend, const ScalarPass *pass, QsGrid cells) {
  sweep_system(backend, &pass->fields, pass->scalar.swept, cells);
}
