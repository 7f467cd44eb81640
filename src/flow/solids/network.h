/* Builds a scalar's network on the host, from the materials in its cells. */
#pragma once

#include "flow/solids/materials.h"
#include "flow/solids/terms.h"

/* Its arrays lie in the materials' arena. */
Network build_network(Materials *materials);

/* The mean over a cell of the scalar's first values, by the capacity of each material. */
double initial_mean(const Materials *materials, const Cell *cell);
