// The planned sweeps on the GPU: all of them in one pass over the grid.
#ifndef RSBFLOW_CUDA_SWEEPS_CUH
#define RSBFLOW_CUDA_SWEEPS_CUH

#include "flow/kernels/scalar_sweeps.h"
#include "flow/kernels/sweeps.h"

void sweep_velocity_on_tiles(QsBackend *backend, const Fields *fields, QsGrid nodes);
int list_velocity_tiles(QsBackend *backend, QsLaunchShape *shapes);
void sweep_scalar_on_tiles(QsBackend *backend, const ScalarPass *pass, QsGrid cells);

#endif
