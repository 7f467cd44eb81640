/* The flow's kernels on CPU threads. */
#include "flow/cpu_sweeps.h"
#include "quadsparse/cpu_loops.h"

QS_CPU_KERNELS(FLOW_KERNELS)

const FlowKernels flow_cpu_kernels = {QS_KERNEL_ENTRIES(FLOW_KERNELS) sweep_velocity_in_place,
                                      sweep_scalar_in_place, .crew = 1};
