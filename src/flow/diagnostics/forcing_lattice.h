/* The look ahead at the forcing's lattice on a CPU, where a formula costs far less by tiles than by
 * points. The kernels of look_ahead.h then take the other samples, and these totals. */
#pragma once

#include "flow/diagnostics/look_ahead.h"

Curvature lattice_curvature(QsBackend *backend, const Drivers *drivers);
DriveTotals lattice_drive(QsBackend *backend, const Drivers *drivers);
