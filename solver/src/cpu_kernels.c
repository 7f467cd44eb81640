/* The library's kernels on CPU threads. */
#include "backends.h"
#include "quadsparse/cpu_loops.h"

QS_CPU_KERNELS(QS_SOLVER_KERNELS)

const QsKernels qs_cpu_kernels = {QS_KERNEL_ENTRIES(QS_SOLVER_KERNELS) qs_cpu_typed_kernels,
                                  .fused_residual = qs_cpu_fused_residual,
                                  .fused_direction = qs_cpu_fused_direction,
                                  .smooth_down = qs_cpu_smooth_down,
                                  .smooth_up = qs_cpu_smooth_up,
                                  .solve_last = qs_cpu_solve_last};
