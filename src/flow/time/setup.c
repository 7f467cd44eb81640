#include "flow/time/setup.h"

StepControl step_control_of(const Case *spec) {
  enum { FEWEST_STEPS = 100 };
  const double lx = axis_length(&spec->grid[0]), ly = axis_length(&spec->grid[1]);
  const double h = finest_width(spec);
  StepControl control = {.length = qs_min(lx, ly),
                         .smallest_width = h,
                         .cfl = spec->time.cfl,
                         .fixed_dt = spec->time.dt,
                         .max_dt = qs_min(spec->time.max_dt, spec->time.end / FEWEST_STEPS),
                         .average_from = spec->output.average_from,
                         .average_from_step = spec->output.average_from_step,
                         .has_bodies = spec->body_count > 0,
                         .bodies_move = has_moving_body(spec),
                         .viscosity_varies = spec->viscosity_law.uses,
                         .porous = spec->zone_count > 0 || has_forcing_drag(spec),
                         .has_scalars = spec->scalar_count > 0};
  set_viscosity(&control, spec, spec->viscosity);
  return control;
}

void set_viscosity(StepControl *control, const Case *spec, double viscosity) {
  const double lx = axis_length(&spec->grid[0]), ly = axis_length(&spec->grid[1]),
               h = control->smallest_width;
  control->viscosity = viscosity;
  control->least_damping = viscosity * M_PI * M_PI / qs_max(lx * lx, ly * ly);
  /* While nothing moves, any step is exact. */
  control->idle_dt = control->fixed_dt > 0       ? control->fixed_dt
                     : isfinite(control->max_dt) ? control->max_dt
                     : viscosity > 0             ? h * h / viscosity
                                                 : 1;
}

/* An end far beyond the flow's own time is no fault: the run may settle, or be stopped. */
bool check_step_length(const StepControl *control, const Case *spec, Error *error) {
  const double max_steps = 1e12, shortest_step = 1e-100; /* the scheme squares 1 / dt */
  const Timing *time = &spec->time;
  const double length = control->length, speed = control->expected_speed;
  const double span = qs_min(time->end, length / qs_max(speed, control->viscosity / length));
  const struct {
    const char *setting;
    double step;
  } limits[] = {{"dt", time->dt > 0 ? time->dt : INFINITY},
                {"max_dt", time->max_dt},
                {"cfl", time->cfl > 0 ? time->cfl * control->smallest_width / speed : INFINITY},
                {"end", time->end}};
  for (int k = 0; k < COUNT_OF(limits); k++) {
    const double step = limits[k].step;
    if (isfinite(span) && qs_min(span / step, (double)time->steps) > max_steps) {
      set_error(error, EXIT_BAD_INPUT,
                "%s: time.%s: at a step of %g, reaching t = %g takes more than the limit of %g "
                "steps; are the units as you meant them?",
                spec->path, limits[k].setting, step, span, max_steps);
    } else if (step < shortest_step) {
      set_error(error, EXIT_BAD_INPUT, "%s: time.%s: a step of %g is shorter than the limit of %g",
                spec->path, limits[k].setting, step, shortest_step);
    }
  }
  return no_error(error);
}

#define SAVED(member, ...) MEMBER(control->integrator, Integrator, member, .name = __VA_ARGS__)

/* The members that a step reads before it writes them, and those that the run reports. */
void declare_integrator(Registry *registry, StepControl *control) {
  const Array rows[] = {ARRAY(control->integrator, .place = OFF_GRID),
                        SAVED(step, "clock.step"),
                        SAVED(time, "clock.time"),
                        SAVED(dt, "clock.dt"),
                        SAVED(proposed_dt, "clock.proposed_dt"),
                        SAVED(gamma, "clock.gamma"),
                        SAVED(drag_gamma, "clock.drag_gamma"),
                        SAVED(averaged_time, "clock.averaged_time"),
                        SAVED(drive, "clock.drive"),
                        SAVED(drive_range, "clock.drive_range"),
                        SAVED(looking_ahead, "clock.gauging"),
                        SAVED(fluid_speed, "clock.fluid_speed"),
                        SAVED(courant_rate, "clock.courant_rate"),
                        SAVED(second_difference, "clock.bend"),
                        SAVED(split_rate, "clock.substeps.rate"),
                        SAVED(speed_scale, "clock.speed_scale"),
                        SAVED(max_speed_scale, "clock.peak_speed_scale"),
                        SAVED(max_courant_rate, "clock.peak_courant_rate"),
                        SAVED(max_drive, "clock.peak_drive"),
                        SAVED(unstable_courant, "clock.unstable_courant"),
                        SAVED(buoyancy, "clock.buoyancy"),
                        SAVED(frequency, "clock.frequency"),
                        SAVED(damped, "clock.damped", .optional = true),
                        SAVED(runaway_time, "clock.runaway_time", .optional = true),
                        SAVED(first_step, "clock.first_step", .optional = true)};
  for (int k = 0; k < COUNT_OF(rows); k++) {
    declare_array(registry, rows[k]);
  }
}
