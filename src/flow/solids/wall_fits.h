/* Near a straight wall between two conductors, with s along it and n across,
 *
 *   value = constant + g s + q n / conductivity,
 *
 * since the slope g along the wall and the flux q through it are continuous. A least-squares fit to
 * the cells round a cut one gives g and q, as in the immersed interface method (LeVeque and Li,
 * 1994). They mend the two-point fluxes at an oblique wall, which would be of first order. */
#pragma once

#include "flow/solids/resistances.h"
#include "flow/solids/terms.h"

/* For the face between a cell and the one before it on axis d. False if it needs none. */
bool correct_face(const Materials *materials, int i, int j, int d, const Passage *passage,
                  ObliqueFace *face);

CoveredCentre uncover_centre(const Materials *materials, const Cell *cell);
