/* The integrator's parameters, and its rows of state. */
#pragma once

#include "base/registry.h"
#include "case/case.h"
#include "flow/time/step_control.h"

/* The speeds and the buoyancy that it expects are left for the analysis of the case. */
StepControl step_control_of(const Case *spec);

/* With what follows from it. */
void set_viscosity(StepControl *control, const Case *spec, double viscosity);

/* Refuses a step that is too short to get anywhere. It needs the expected speed. */
bool check_step_length(const StepControl *control, const Case *spec, Error *error);

void declare_integrator(Registry *registry, StepControl *control);
