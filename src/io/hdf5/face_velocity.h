/* From a snapshot's velocity at the cells' centres back to the faces' that it is the mean of. */
#pragma once

#include "base/arena.h"
#include "case/lattice.h"

/* Puts the faces' lattices in place of the centres'. It leaves those as they are if no
 * divergence-free field has these means, as in a file that has been edited. */
void recover_face_velocity(Arena *arena, double *const faces[2], Lattice velocity[2]);
void recover_round_axis(Arena *arena, double *const faces[2], Lattice velocity[2]);

/* The same for the radial velocity or the swirl, which are zero on an axis. Without an axis, or if
 * the faces' values grow without reason, these are the means themselves. */
Lattice rise_from_axis(Arena *arena, double *const faces[2], Lattice means);
