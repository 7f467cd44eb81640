/* What is drawn over a frame's field. */
#pragma once

#include "io/render/frame.h"
#include "io/render/scene.h"

/* From their outlines, so that a part thinner than a cell shows too. */
void draw_bodies(const Frame *frame, const Scene *scene);

/* The contours of a lattice's values. Levels that are only counted are spread over `range`, or
 * without one over the values in the window. */
void draw_contours(const Frame *frame, const Lattice *lattice, const Levels *levels,
                   const double *range);
