/* Lays a case's grid out in a back end's memory. Laid out on the CPU back end, it
 * serves the host's checks and output with the formulas that the kernels use. */
#pragma once

#include "case/case.h"
#include "flow/grid/mesh.h"

Mesh lay_out_mesh(QsPool *pool, const Case *spec);

/* Whether any part of a side gives the pressure. */
bool side_gives_pressure(const Case *spec, int side);

/* Whether no body or drag parts neighbouring cells. */
bool is_unbroken(const Case *spec);
