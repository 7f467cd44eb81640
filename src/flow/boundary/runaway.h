/* Fluid that enters at a given static pressure gets its kinetic energy for nothing. A jet that
 * slows down inside can feed on that without limit (Heywood, Rannacher and Turek 1996). Once one is
 * seen, "pressure" sides give the total pressure to what enters, as if it came from rest. */
#pragma once

#include "flow/boundary/ghosts.h"
#include "flow/time/step_control.h"

/* Fluid that enters this many times faster than any leaves, or than is given, has run away. */
#define RUNAWAY_FACTOR 2

typedef struct {
  double work, outflow;          /* summed over all sides; the work is that of the pressure */
  double inflow, width;          /* summed over the "pressure" sides */
  double entry_speed, top_speed; /* through those sides, and of the fluid that leaves */
} Passage;

QS_INLINE Passage watch_for_runaway(const Fields *f, UNUSED const StepControl *control, int index) {
  const Mesh *mesh = &f->mesh;
  const BoundaryFace face = boundary_face(mesh, index);
  const int d = face.side / 2, on = face.side & 1 ? mesh->axis[d].cells : 0;
  Passage passage = {0};
  if (is_face(mesh, face) && !mesh->axis[d].periodic) {
    const int i = d == 0 ? on : face.k, j = d == 0 ? face.k : on;
    const double share = open_share_at(mesh, d, i, j, true);
    const double width = share * side_area(mesh, face);
    const double speed = share > 0 ? inward(face.side) * open_velocity(f, d, i, j, true) : 0;
    const int ghost = inside_of(&mesh->axis[d], face.side & 1).ghost;
    passage.work = speed * width * pressure_in(f, d, ghost, face.k);
    passage.outflow = qs_max(-speed, 0) * width;
    passage.top_speed = qs_max(-speed, 0);
    if (mesh->sides[face.side].type[face.k] == PRESSURE) {
      passage.inflow = speed * width;
      passage.width = width;
      passage.entry_speed = qs_max(speed, 0) * share;
    }
  }
  return passage;
}

/* On top of that factor, a jet may have all the speed that the pressure drop and the forces can
 * give it. */
QS_INLINE void watch_for_runaway_done(const Fields *f, const StepControl *control, Passage all) {
  Integrator *now = f->integrator;
  const double needed = qs_max(all.top_speed, all.width > 0 ? all.inflow / all.width : 0);
  const double usual = RUNAWAY_FACTOR * qs_max(needed, now->drive.speed + now->drive_range[0]);
  const double head = (all.outflow > 0 ? qs_max(all.work, 0) / all.outflow : 0) +
                      (driving_acceleration(now) + now->drive_range[1]) * control->length;
  if (now->runaway_time == 0 && all.entry_speed > sqrt(usual * usual + 2 * head) &&
      all.entry_speed > 1e-6 * now->max_speed_scale) {
    now->runaway_time = now->time;
  }
}
