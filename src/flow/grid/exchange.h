/* Fields on their way from a program's own arrays, and to them. */
#pragma once

#include "base/kernel.h"
#include "flow/grid/mesh.h"

/* One component of an array that the back end can reach. Strides count values. */
typedef struct {
  const void *values;
  bool single; /* precision */
  int nx, ny;
  int64_t stride[2];
} Strided;

QS_INLINE double source_value(const Strided *source, int i, int j) {
  const int64_t at = i * source->stride[0] + j * source->stride[1];
  return source->single ? (double)((const float *)source->values)[at]
                        : ((const double *)source->values)[at];
}

typedef struct {
  double low, high;
  int64_t not_finite; /* the place of the last such value, by rows; or -1 */
} SourceRange;

typedef struct {
  SourceRange *found;
} RangeResult;

/* The first two are from the first value, and the last counts from 1. */
typedef struct {
  double below, above, not_finite; /* the largest */
} SourceExtremes;

QS_INLINE SourceExtremes find_source_range(const Strided *source, UNUSED const RangeResult *result,
                                           int i, int j, UNUSED bool irregular) {
  const double value = source_value(source, i, j), rise = value - source_value(source, 0, 0);
  return (SourceExtremes){-rise, rise, isfinite(value) ? 0 : (double)j * source->nx + i + 1};
}

QS_INLINE void find_source_range_done(const Strided *source, const RangeResult *result,
                                      SourceExtremes totals) {
  const double first = source_value(source, 0, 0);
  *result->found =
      (SourceRange){first - totals.below, first + totals.above, (int64_t)totals.not_finite - 1};
}

/* An array by rows, at a velocity component's nodes or CELL_CENTRED. */
typedef struct {
  double *values;
  int pitch, component;
} Target;

/* From cells to faces, linearly between the centres. A side takes its cell's value. */
QS_INLINE void import_values(const Mesh *mesh, const Strided *source, const Target *to, int i,
                             int j, UNUSED bool irregular) {
  const int c = to->component;
  double *value = &to->values[(int64_t)j * to->pitch + i];
  if (c == CELL_CENTRED || (c == 0 ? source->nx : source->ny) > mesh->axis[c].cells) {
    *value = source_value(source, i, j);
    return;
  }
  const Axis *axis = &mesh->axis[c];
  const int k = c == 0 ? i : j, last = axis->cells - 1;
  const int low = k > 0 ? k - 1 : axis->periodic ? last : 0;
  const int high = k <= last ? k : axis->periodic ? 0 : last;
  const double below = source_value(source, c == 0 ? low : i, c == 0 ? j : low);
  const double above = source_value(source, c == 0 ? high : i, c == 0 ? j : high);
  *value = below + (above - below) * axis->width[low] / (axis->width[low] + axis->width[high]);
}

/* Every `stride`th value of `to`. With a span of time, the root of the values over that. */
typedef struct {
  const double *from;
  double *to, span;
  int stride;
} Delivery;

QS_INLINE void deliver_values(const Delivery *a, int k) {
  a->to[(int64_t)k * a->stride] = a->span > 0 ? sqrt(qs_max(a->from[k], 0) / a->span) : a->from[k];
}
