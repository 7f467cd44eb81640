/* What the kernels of a scalar share. A scalar sits at the cells' centres, and its ghosts hold the
 * values on the sides. */
#pragma once

#include "flow/grid/change.h"
#include "flow/grid/lattice_rows.h"
#include "flow/grid/sampled_formula.h"
#include "flow/grid/sides.h"
#include "flow/grid/sweep_system.h"
#include "flow/solids/terms.h"

/* A scalar is advected over a share of the step before it diffuses, and over the rest after. */
typedef struct {
  int running, done, count[2];
  double share;           /* of the step, in the first part */
  double elapsed;         /* the share that has been advected so far */
  double length, longest; /* of this substep, and of any in this step */
  double phase;           /* how far through the step this substep's middle is */
} Substeps;

/* As a ScalarCondition of the case. */
typedef struct {
  bool fixed;
  Program value, flux, transfer;
  Program blowing;       /* a body's surface.normal */
  bool conducts, better; /* as of a Solid, which has no condition */
} Condition;

/* The integrals of |change| over the fluid, summed over the run, of the two steps that only mend
 * what the fluxes did. */
typedef struct {
  double clipped; /* to the bounds */
  double fixed;   /* by the conservation fix */
} Corrections;

typedef struct {
  double low, high;     /* bounds on the values */
  double total, volume; /* the budget: what the fluid should hold, and its own volume */
  double overshoot;     /* see diffusion.h */
  double max_range;
  Change change;
  double theta, fix, flux_unit;
  Corrections corrections;
  int64_t clipping; /* of this step, in fixed point */
  double clipping_unit;
  Sweeps sweeps;
} ScalarState;

typedef struct {
  double diffusivity;
  double unit;                 /* a typical rate of change */
  bool given_on_bodies;        /* some body gives it a value or a flux, or blows */
  const Condition *conditions; /* on each part, then on each body */
  SampledFormula source;
  double *values, *earlier;
  float *last_rate;            /* of diffusion, the next step's guess */
  SweepSystem swept;           /* where diffusion goes by sweeps */
  LatticeRows rows;            /* where diffusion goes by multigrid */
  double *advected, *diffused; /* the fluxes at each boundary face */
  int64_t *body_fluxes;        /* in fixed point */
  int part_count, first_body_column;
  ScalarState *state;
  double capacity;          /* of the fluid, which the reported fluxes include */
  CellMaterials *materials; /* with solids, else NULL; see conduction.h ... */
  double *owner_values;     /* ... for these too */
} ScalarField;

/* Whether a cell's centre lies in a body that conducts. */
QS_INLINE bool is_in_solid(const ScalarField *scalar, int at) {
  const int body = scalar->materials ? scalar->materials[at].at_centre : NO_BODY;
  return body != NO_BODY && scalar->conditions[scalar->part_count + body].conducts;
}

/* The largest share of a cell that one pass may replace. */
#define PASS_COURANT 0.98

/* Work space that all scalars use in turn. The arrays are padded. */
typedef struct {
  double *spare;
  double *throughput;  /* of the cut cells: the volume that passes in unit time */
  uint8_t *was_closed; /* each cell's closed faces before the bodies moved */
  Substeps *substeps;
} ScalarWork;

/* One kernel's run over one scalar. */
typedef struct {
  Fields fields;
  ScalarField scalar;
  ScalarWork work;
  double *from, *to;
  int axis;  /* of an advection pass; -1 for none */
  bool last; /* of the two passes of a substep */
} ScalarPass;

/* Face s of a cell, anticlockwise from the bottom: its axis, and whether it is the upper one. */
QS_INLINE int face_axis(int s) {
  return 1 - (s & 1);
}

QS_INLINE int face_end(int s) {
  return s == 1 || s == 2;
}

/* The cell beyond face s; at a side that is not periodic, the cell itself. */
QS_INLINE int place_beyond(const Mesh *mesh, int i, int j, int s) {
  const int step = 2 * face_end(s) - 1;
  return cell_place(mesh, i + (s & 1) * step, j + (1 - (s & 1)) * step);
}

QS_INLINE bool is_face_open(const Mesh *mesh, int i, int j, int s, bool irregular) {
  return !near_bodies(mesh, irregular) || face_round_cell(mesh, i, j, s).low < 1;
}

QS_INLINE bool is_cut(const Mesh *mesh, int at, bool irregular) {
  return near_bodies(mesh, irregular) && mesh->cuts.solid[at] > 0;
}

/* The volume of a cell that holds scalar. */
QS_INLINE double pore_volume(const Mesh *mesh, int i, int j, bool irregular) {
  return fluid_volume(mesh, i, j, irregular) *
         (irregular && mesh->porosity ? mesh->porosity[place(mesh, i, j)] : 1);
}

/* A small cut cell responds as if it held what flows through it in a substep, so that it does not
 * limit the step. A steady state does not depend on this, and the budget keeps the total. */
QS_INLINE double capacity(const ScalarPass *a, int i, int j, bool irregular) {
  const Mesh *mesh = &a->fields.mesh;
  const int at = place(mesh, i, j);
  const double pores = pore_volume(mesh, i, j, irregular);
  return is_cut(mesh, at, irregular)
             ? qs_max(pores, a->work.throughput[at] * a->work.substeps->longest / PASS_COURANT)
             : pores;
}

QS_INLINE double clamped(double value, double low, double high) {
  return qs_min(qs_max(value, low), high);
}

/* How far values lie above and below the bounds. */
typedef struct {
  double above, below;
} Reach;

QS_INLINE void note_reach(const ScalarState *state, double value, Reach *reach) {
  reach->above = qs_max(value - state->high, reach->above);
  reach->below = qs_max(state->low - value, reach->below);
}

QS_INLINE void widen_bounds(ScalarState *state, Reach reach) {
  state->high += reach.above;
  state->low -= reach.below;
}

QS_INLINE void note_clipping(const ScalarPass *a, double amount) {
  qs_atomic_add(&a->scalar.state->clipping, llrint(amount / a->scalar.state->clipping_unit));
}

/* Enters what a rate adds over some time in the budget. */
QS_INLINE void add_to_budget(const ScalarPass *a, double rate, double time) {
  a->scalar.state->total += rate * time;
  if (!isfinite(rate)) {
    note_failure(a->fields.integrator, DRIVER_NOT_FINITE);
  }
}
