/* The kernel sample_forcing on a CPU, where a formula costs far less by tiles than by points. */
#pragma once

#include "flow/grid/sampled_formula.h"

void sample_by_tiles(QsBackend *backend, const Fields *f, const Sampling *sampling, QsGrid extent);
