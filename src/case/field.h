/* The fields that a snapshot can hold. Scalar k is field FIELD_COUNT + k. */
#pragma once

#include "quadsparse/loops.h"

enum {
  FIELD_IS_VECTOR = 1,
  FIELD_ON_X_FACES = 2,
  FIELD_ON_Y_FACES = 4,
  FIELD_DIVERGES = 8,        /* its pictures have a colour map that is centred on zero */
  FIELD_SPIKES_AT_START = 16 /* its first frame does not count in their range */
};

/* A row for each: its constant, its name, its traits, and the share of its extremes that a
 * picture's range leaves out, since spikes at walls and corners would leave the rest pale. */
#define OUTPUT_FIELDS(ROW)                                                                         \
  ROW(FIELD_PRESSURE, "pressure", FIELD_SPIKES_AT_START, 0.003)                                    \
  ROW(FIELD_VELOCITY, "velocity", FIELD_IS_VECTOR, 0)                                              \
  ROW(FIELD_VORTICITY, "vorticity", FIELD_DIVERGES, 0.02)                                          \
  ROW(FIELD_STREAM_FUNCTION, "stream_function", 0, 0)                                              \
  ROW(FIELD_SOLID, "solid", 0, 0)                                                                  \
  ROW(FIELD_U_FACE, "u_face", FIELD_ON_X_FACES, 0)                                                 \
  ROW(FIELD_V_FACE, "v_face", FIELD_ON_Y_FACES, 0)

#define FIELD_CONSTANT(constant, name, traits, outliers) constant,
typedef enum { OUTPUT_FIELDS(FIELD_CONSTANT) FIELD_COUNT } Field;

/* In a reservoir, these stand in the place of the scalars. */
// clang-format off
enum {
  FIELD_SATURATION = FIELD_COUNT, FIELD_PERMEABILITY, FIELD_PERMEABILITY_Y, FIELD_LOG_PERMEABILITY,
  FIELD_POROSITY, RESERVOIR_FIELDS
};
// clang-format on
#define RESERVOIR_FIELD_NAMES                                                                      \
  "saturation", "permeability", "permeability_y", "log10_permeability", "porosity"

enum { MAX_SCALARS = 256, MAX_FIELDS = FIELD_COUNT + MAX_SCALARS };

/* Whether it has any of these traits. For given ones, this compiles to a comparison or two. */
#define FIELD_MATCH(constant, name, traits, outliers) (((traits)&wanted) && field == (constant)) ||
QS_INLINE bool field_has(int field, int wanted) {
  return OUTPUT_FIELDS(FIELD_MATCH) false;
}

QS_INLINE bool is_at_cells(int field) {
  return !field_has(field, FIELD_ON_X_FACES | FIELD_ON_Y_FACES);
}

/* How many values a field has on an axis beyond the number of cells. */
QS_INLINE int field_overhang(int field, int axis) {
  return field_has(field, FIELD_ON_X_FACES << axis);
}
