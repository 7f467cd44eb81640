/* The kernels that assemble a matrix, on CPU threads. */
#include "rsb/assembly.h"

QS_ASSEMBLY_KERNELS(QS_ROW_LOOP)
const QsAssemblyKernels qs_cpu_assembly_kernels = {QS_ASSEMBLY_KERNELS(QS_ROW_ENTRY)};
