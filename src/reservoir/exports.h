/* A reservoir's fields as its user knows them, at the cells and at points. */
#pragma once

#include "case/field.h"
#include "flow/grid/exchange.h"
#include "reservoir/flood.h"

/* What the kernels' own variables leave out. */
typedef struct {
  double *thickness, *porosity;
  double *anisotropy,
      *well_shape;        /* the conductivity along y, and a well's index, over that along x */
  double datum;           /* of the pressure */
  double residual, range; /* the saturation is residual + range s */
} Scales;

/* Darcy's velocity on a cell's left or bottom face. */
QS_INLINE double darcy_velocity(const Mesh *mesh, const Flood *flood, const Scales *scales,
                                int axis, int i, int j) {
  const double thickness = (scales->thickness[cell_place(mesh, i, j)] +
                            scales->thickness[cell_place(mesh, i - (axis == 0), j - axis)]) /
                           2;
  return flood->flux[axis][place(mesh, i, j)] * mesh->axis[1 - axis].per_width[axis == 0 ? j : i] /
         thickness;
}

QS_INLINE double reservoir_value(const Mesh *mesh, const Flood *flood, const Scales *scales,
                                 int field, int c, int i, int j) {
  const int at = place(mesh, i, j);
  switch (field) {
  case FIELD_PRESSURE:
    return flood->pressure[at] + scales->datum;
  case FIELD_VELOCITY:
    return (darcy_velocity(mesh, flood, scales, c, i, j) +
            darcy_velocity(mesh, flood, scales, c, i + 1 - c, j + c)) /
           2;
  case FIELD_U_FACE:
  case FIELD_V_FACE:
    return darcy_velocity(mesh, flood, scales, field - FIELD_U_FACE, i, j);
  case FIELD_SATURATION:
    return scales->residual + scales->range * flood->saturation[at];
  case FIELD_POROSITY:
    return scales->porosity[at];
  case FIELD_LOG_PERMEABILITY:
    return log10(flood->conductivity[0][at] / scales->thickness[at]);
  default:
    return (field == FIELD_PERMEABILITY ? flood->conductivity[0] : flood->conductivity[1])[at] /
           scales->thickness[at];
  }
}

/* By rows of `nx`, into every `stride`th place. */
typedef struct {
  int field, component, nx, stride;
  double *to;
} FieldCopy;

QS_INLINE void export_reservoir(const Mesh *mesh, const Flood *flood, const Scales *scales,
                                const FieldCopy *copy, int i, int j, UNUSED bool irregular) {
  copy->to[((int64_t)j * copy->nx + i) * copy->stride] =
      reservoir_value(mesh, flood, scales, copy->field, copy->component, i, j);
}

/* u, v, p and the saturation. */
enum { VALUES_A_SAMPLE = 4 };

typedef struct {
  const double *points; /* x and y in turn */
  double *values;
} PointSamples;

/* Bilinear, and level beyond the outer centres. Only the pressure on an open side is known there.
 */
QS_INLINE void sample_reservoir(const Mesh *mesh, const Flood *flood, const Scales *scales,
                                const PointSamples *samples, int k) {
  const int which = k % VALUES_A_SAMPLE;
  const int field = which < 2    ? FIELD_U_FACE + which
                    : which == 2 ? (int)FIELD_PRESSURE
                                 : (int)FIELD_SATURATION;
  int index[2];
  double share[2], sum = 0;
  for (int d = 0; d < 2; d++) {
    const Axis *axis = &mesh->axis[d];
    const double *positions = which == d ? axis->face : axis->centre,
                 at = samples->points[k / VALUES_A_SAMPLE * 2 + d];
    index[d] = interval_of(positions, which == d ? 0 : -1, axis->cells - 1, at);
    share[d] = (at - positions[index[d]]) / (positions[index[d] + 1] - positions[index[d]]);
  }
  for (int corner = 0; corner < 4; corner++) {
    const int i = index[0] + corner % 2, j = index[1] + corner / 2;
    const int own_i = which == 0 ? i : home_cell(&mesh->axis[0], i),
              own_j = which == 1 ? j : home_cell(&mesh->axis[1], j);
    const bool open_x = field == FIELD_PRESSURE && i != own_i &&
                        flood->transmissibility[0][place(mesh, i + (i < 0), own_j)] > 0;
    const bool open_y = field == FIELD_PRESSURE && j != own_j &&
                        flood->transmissibility[1][place(mesh, own_i, j + (j < 0))] > 0;
    sum += (corner % 2 ? share[0] : 1 - share[0]) * (corner / 2 ? share[1] : 1 - share[1]) *
           reservoir_value(mesh, flood, scales, field, 0, open_x ? i : own_i,
                           open_y && !open_x ? j : own_j);
  }
  samples->values[k] = sum;
}

QS_INLINE void note_proportions(const Mesh *mesh, const Flood *flood, const Scales *scales, int i,
                                int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  scales->anisotropy[at] = flood->conductivity[1][at] / flood->conductivity[0][at];
  if (well >= 0) {
    scales->well_shape[well] = flood->well_index[well] / flood->conductivity[0][at];
  }
}

/* That along x. Those proportions stay. */
QS_INLINE void import_permeability(const Mesh *mesh, const Flood *flood, const Scales *scales,
                                   const Strided *source, int i, int j, bool irregular) {
  const int at = place(mesh, i, j), well = well_in(flood, at, irregular);
  const double conductivity = source_value(source, i, j) * scales->thickness[at];
  flood->conductivity[0][at] = conductivity;
  flood->conductivity[1][at] = conductivity * scales->anisotropy[at];
  if (well >= 0) {
    flood->well_index[well] = conductivity * scales->well_shape[well];
  }
}

QS_INLINE void import_saturation(const Mesh *mesh, const Flood *flood, const Scales *scales,
                                 const Strided *source, int i, int j, UNUSED bool irregular) {
  flood->saturation[place(mesh, i, j)] =
      (source_value(source, i, j) - scales->residual) / scales->range;
}
