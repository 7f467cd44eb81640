/* The sides of the domain and what can stand on them. */
#pragma once

#include "quadsparse/loops.h"

/* Side 2 d + end closes axis d at its lower or upper end. */
typedef enum { LEFT, RIGHT, BOTTOM, TOP, SIDES } Side;

enum {
  SIDE_IS_OPEN = 1,        /* fluid crosses it */
  SIDE_GIVES_PRESSURE = 2, /* Dirichlet in the pressure; the velocity across it is solved for */
  SIDE_GIVES_TANGENT = 4,  /* Dirichlet in the velocity along it */
  SIDE_TAKES_VELOCITY = 8, /* the case may set `u` and `v` */
  SIDE_NEEDS_PRESSURE = 16 /* the case must set `pressure` */
};

/* A row for each: its constant, its name in a case, and its traits. */
#define BOUNDARY_TYPES(ROW)                                                                        \
  ROW(WALL, "wall", SIDE_GIVES_TANGENT | SIDE_TAKES_VELOCITY)                                      \
  ROW(SLIP, "slip", 0)                                                                             \
  ROW(INFLOW, "inflow", SIDE_IS_OPEN | SIDE_GIVES_TANGENT | SIDE_TAKES_VELOCITY)                   \
  ROW(OUTFLOW, "outflow", SIDE_IS_OPEN | SIDE_GIVES_PRESSURE)                                      \
  ROW(PRESSURE, "pressure",                                                                        \
      SIDE_IS_OPEN | SIDE_GIVES_PRESSURE | SIDE_GIVES_TANGENT | SIDE_NEEDS_PRESSURE)               \
  ROW(PERIODIC, "periodic", 0)                                                                     \
  ROW(AXIS, "axis", 0)

#define BOUNDARY_CONSTANT(constant, name, traits) constant,
typedef enum { BOUNDARY_TYPES(BOUNDARY_CONSTANT) } BoundaryType;

/* Whether it has any of these traits. For given ones, this compiles to a test of one bit. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define BOUNDARY_BIT(constant, name, traits) ((traits)&wanted ? 1U << (constant) : 0U) |
QS_INLINE bool boundary_has(int type, int wanted) {
  return (BOUNDARY_TYPES(BOUNDARY_BIT) 0U) >> type & 1U;
}

QS_INLINE bool gives_pressure(int type) {
  return boundary_has(type, SIDE_GIVES_PRESSURE);
}

QS_INLINE bool gives_tangent(int type) {
  return boundary_has(type, SIDE_GIVES_TANGENT);
}

QS_INLINE bool is_open(int type) {
  return boundary_has(type, SIDE_IS_OPEN);
}
