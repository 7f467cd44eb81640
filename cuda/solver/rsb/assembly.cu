// The kernels that assemble a matrix, on the GPU.
#include "rsb/assembly.h"

QS_ASSEMBLY_KERNELS(QS_ROW_LOOP)
const QsAssemblyKernels qs_cuda_assembly_kernels = {QS_ASSEMBLY_KERNELS(QS_ROW_ENTRY)};
