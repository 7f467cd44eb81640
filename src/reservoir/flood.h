/* The state of a flood, as its kernels see it. Arrays have the mesh's padded indexing. A flux is
 * the volume that crosses a cell's left or bottom face in a unit of time. */
#pragma once

#include "base/kernel.h"
#include "flow/grid/mesh.h"
#include "reservoir/fluids.h"

/* Where fluid comes and goes: a well, or a face of a side with a given pressure. */
typedef struct {
  int cell;        /* its place */
  int ghost, axis; /* of a face: the place beyond it, and the axis across it */
  bool by_rate;
} Connection;

/* At a connection. The rate counts into the reservoir. */
typedef struct {
  double pressure, rate, water_cut;
} Reading;

/* What the kernels add up. */
typedef struct {
  double drive;        /* the sum of the right-hand side's magnitudes */
  double mean;         /* of the solution, where its level is free */
  double exchange;     /* half the sum of the connections' rates, without their signs */
  double throughput;   /* the sum of all that enters each cell */
  double flushing;     /* that of its square over the cell's volume */
  double water;        /* the mobile pore volume that it fills */
  double imbalance;    /* the largest net outflow of a cell */
  double change;       /* the largest of s, in the last substep */
  double volumes[3];   /* since the start: water injected, water produced and oil produced */
  int running, sweeps; /* of a transport's Jacobi iteration */
  int unsolved;        /* one of those has run out of sweeps */
} Tally;

typedef struct {
  Fluids fluids;
  double *conductivity[2]; /* permeability times thickness, along each axis */
  double *transmissibility[2];
  double *volume; /* of the pores, over the mobile range of saturations */

  double *saturation;       /* s; see fluids.h */
  double *pressure;         /* from a datum; a ghost holds its side's */
  double *earlier_pressure; /* of the solve before, which says what is upstream */
  double *mobility;         /* the total one; zero in the ghosts */
  double *flux[2];

  int wells;    /* they are the first connections */
  int *well_at; /* 1 + its number; its cell is irregular */
  Connection *connections;
  double *well_index; /* Peaceman's */
  double *given;      /* each connection's rate, or its pressure from the datum */
  Reading *readings;
  Tally *tally;
} Flood;

QS_INLINE int stride_of(const Mesh *mesh, int axis) {
  return axis == 0 ? 1 : mesh->pitch;
}

/* The number of the well in a cell, or -1. */
QS_INLINE int well_in(const Flood *flood, int at, bool irregular) {
  return irregular ? flood->well_at[at] - 1 : -1;
}

/* In a loop over the cells and one more on each axis. */
QS_INLINE bool has_face(const Mesh *mesh, int axis, int i, int j, bool irregular) {
  return !irregular || (axis == 0 ? j : i) < mesh->axis[1 - axis].cells;
}

QS_INLINE double net_flux(const Mesh *mesh, double *const flux[2], int at) {
  return (flux[0][at + 1] - flux[0][at]) + (flux[1][at + mesh->pitch] - flux[1][at]);
}

/* The sum over a cell's neighbours of what enters from each, times its value. With a `sense` of -1
 * it is of what leaves to each. */
QS_INLINE double gather_upstream(const Mesh *mesh, const Flood *flood, const double *values,
                                 double sense, int at) {
  double sum = 0;
  for (int axis = 0; axis < 2; axis++) {
    const int step = stride_of(mesh, axis);
    sum += qs_max(sense * flood->flux[axis][at], 0) * values[at - step] +
           qs_max(-sense * flood->flux[axis][at + step], 0) * values[at + step];
  }
  return sum;
}

QS_INLINE double injection_into(const Flood *flood, int at, bool irregular) {
  const int well = well_in(flood, at, irregular);
  return well >= 0 ? qs_max(flood->readings[well].rate, 0) : 0;
}

QS_INLINE double inflow_of(const Mesh *mesh, const Flood *flood, int at, bool irregular) {
  double sum = injection_into(flood, at, irregular);
  for (int axis = 0; axis < 2; axis++) {
    sum += qs_max(flood->flux[axis][at], 0) +
           qs_max(-flood->flux[axis][at + stride_of(mesh, axis)], 0);
  }
  return sum;
}
