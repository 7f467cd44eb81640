/* A shape as closed polylines, each with the shape's inside on its left. */
#pragma once

#include "base/arena.h"

typedef struct {
  double at[2];
  int next; /* the point that follows on the same loop */
} Vertex;

typedef struct {
  Arena *arena;
  int count, capacity, loop_start;
  Vertex *vertices;
} Outline;

/* Repeats of a point are dropped, and so is a loop of fewer than three. */
void add_vertex(Outline *outline, double x, double y);
void close_loop(Outline *outline);

/* Turns loops that do not meet so that the inside, by the even-odd rule, is on their left. */
void orient_loops(Outline *outline);

/* The first vertex of a loop that encloses no area, or -1. */
int find_flat_loop(const Outline *outline);

/* Of all the loops together. */
typedef struct {
  double area, perimeter, centroid[2];
  double polar; /* the integral of the squared distance from the centroid */
} Moments;

Moments moments_of(const Outline *outline);

/* A vertex whose edge crosses or touches another that is not its neighbour, or -1. */
int find_self_crossing(const Outline *outline);

/* Moves every edge to its right by a small distance. */
void widen(Outline *outline, double distance);

/* Splits edges so that none is longer than this. */
void subdivide(Outline *outline, double longest);

/* The least and greatest coordinate on each axis. */
typedef struct {
  double low[2], high[2];
} Box;

Box bounding_box(const Outline *outline);

/* The greatest distance of a vertex from the origin. */
double outline_reach(const Outline *outline);

/* A function that is negative inside a shape, and the lattice on which to look for its zeros. */
typedef struct {
  double (*value)(const void *context, double x, double y);
  const void *context;
  const double *lines[2];
  int counts[2];
} Implicit;

/* Adds the loops round the negative parts, cut off at the lattice's edge. False if the function is
 * not a number at some point of the lattice. */
bool trace_implicit(Outline *outline, const Implicit *shape);
