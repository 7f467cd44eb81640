/* A case: one checked description of a run. It is read, then completed once from its starting
 * snapshot or from a checkpoint. The flow sees it only after that, and writes to nothing in it but
 * the controls' rows. */
#pragma once

#include "case/boundary_type.h"
#include "case/field.h"
#include "case/lattice.h"
#include "case/outline.h"
#include "case/reduction.h"
#include "case/reservoir_case.h"
#include "case/settings.h"
#include "expr/compiler.h"
#include "quadsparse/cg.h"

extern const char *const side_names[SIDES + 1];

typedef struct {
  int cells;
  const double *faces;
  bool periodic;
} GridAxis;

/* A stretch of a side, over the faces first <= k < last. */
typedef struct {
  const char *name; /* or NULL */
  Side side;
  BoundaryType type;
  int first, last;
  double extent[2];              /* as the case gives it */
  Formula velocity[3], pressure; /* the third component is the swirl */
  bool hydrostatic;              /* an outflow with no `pressure` */
} Part;

typedef struct {
  Formula velocity[3], vorticity;
  bool from_vorticity;
  double noise_amplitude, noise_wavelength;
  int64_t noise_seed;
  const char *from, *from_origin; /* a snapshot's full path, or NULL; see start_file.h ... */
  Lattice saved[3];               /* ... for its velocity */
  bool on_same_faces;             /* it holds the very values that were solved for on this grid */
  double known_speed;             /* of that, or of the run that this one resumes */
} Initial;

/* What the case leaves out is infinite, or zero where marked. */
typedef struct {
  double end, max_dt;
  int64_t steps;
  double cfl, dt, steady; /* zero */
} Timing;

typedef struct {
  QsPreconditioner preconditioner;
  bool cusparse;
  bool central;     /* convection is never damped */
  bool freeze;      /* a steady flow, if no scalar acts on it */
  double tolerance; /* on max_divergence */
  int max_iterations;
} SolverChoice;

typedef struct {
  const char *name;
  double at[2];
} Probe;

typedef struct {
  const char *name;
  double from[2], to[2];
  int points;
} Line;

/* Over the fluid, unless it has a body or a side. */
typedef struct {
  const char *name;
  Formula of;
  Reduction reduction;
  int body, side;  /* or -1 */
  int first, last; /* of the side's faces */
} Monitor;

typedef struct {
  Outline outline; /* relative to the centre */
  Outline drawn;   /* the same without the hair that it has grown by, so that solids touch */
  double centre[2];
  bool invert, round;
} Shape;

/* One of a body's motions: along x, along y, or its angle in radians. */
typedef struct {
  bool free;
  double stiffness, damping, velocity;
} Freedom;

typedef struct {
  const char *name, *origin;
  Shape shape;
  Formula spin, motion[3]; /* offsets in x and y, and in degrees */
  Formula swirl;           /* in place of the spin: the rate at which it turns about the axis */
  Formula deform[2];       /* of the points as first placed */
  Formula surface[2];      /* the wall's own speed: into the fluid, and anticlockwise */
  bool moves;              /* by its motion, as it deforms, or because it is free */
  bool deforms, has_surface, is_free;
  Freedom freedoms[3];
  double mass, inertia;                     /* the latter about the centroid */
  double reference_speed, reference_length; /* or zero */
} Body;

/* On a wall a scalar is fixed at `value`, or flux + transfer (value - scalar) enters the fluid. */
typedef struct {
  bool fixed;
  Formula value, flux, transfer;
} ScalarCondition;

/* A body in which a scalar is conducted. Its values are over the fluid's capacity. */
typedef struct {
  bool conducts;
  bool better;  /* than the fluid, so that the value on its wall is surer from within */
  bool hurried; /* its capacity has been lowered, to reach a steady state sooner */
  Formula conductivity, source;
  double capacity;
} Solid;

typedef struct {
  const char *name;
  double diffusivity, buoyancy[2], reference; /* a diffusivity that varies gives its mean */
  double capacity; /* of the fluid. The next, the source, fluxes and transfers are divided by it. */
  Formula conductivity;
  Solid *solids; /* by body, or NULL */
  Formula initial, source;
  Formula reaction;            /* a source that uses fields, in place of the other */
  ScalarCondition *conditions; /* on each part, then on each body */
  bool has_initial;
  Lattice saved;        /* from the starting snapshot, in place of `initial` ... */
  double saved_span[2]; /* ... and its bounds, which are not numbers if there is none */
} Scalar;

static inline bool conducts_in(const Scalar *scalar, int body) {
  return scalar->solids && scalar->solids[body].conducts;
}

/* Whether its conductivity is more than one number. */
static inline bool has_materials(const Scalar *scalar) {
  return scalar->solids || scalar->conductivity.uses;
}

#define LEAST_POROSITY 1e-4

typedef struct {
  const char *origin;
  Shape shape;
  Formula permeability, porosity;
  double forchheimer;
} Zone;

/* A file that the case read, kept for the run's own copy. */
typedef struct InputFile {
  const char *path, *copy_name, *bytes;
  size_t size;
  const struct InputFile *next;
} InputFile;

/* A snapshot holds a field's present value, or its mean or rms over time. */
typedef enum { PRESENT, MEAN, RMS, STATISTICS } Statistic;

typedef enum { VIRIDIS, INFERNO, PLASMA, BLUE_RED, COLORMAPS } Colormap;

/* The values at which a picture has lines. */
typedef struct {
  int count;
  const double *values; /* NULL to space them evenly */
} Levels;

typedef struct {
  const char *name, *label; /* of its files, and of its colour bar */
  const char *film;         /* a file's name, or NULL */
  int field, component;
  bool magnitude; /* of a vector */
  Statistic statistic;
  double every;    /* zero to go with the snapshots */
  double range[2]; /* both zero to follow the values */
  Box window;
  int width; /* in pixels, or zero */
  Colormap colormap;
  Levels contours, streamlines;
} PictureChoice;

static inline bool has_fixed_range(const PictureChoice *picture) {
  return picture->range[0] < picture->range[1];
}

static inline bool diverges(const PictureChoice *picture) {
  return field_has(picture->field, FIELD_DIVERGES) && picture->statistic != RMS;
}

/* A picture of a mean or an rms has the mean flow's streamlines. */
static inline Statistic streamline_statistic(const PictureChoice *picture) {
  return picture->statistic == PRESENT ? PRESENT : MEAN;
}

typedef struct {
  double every;        /* infinite if snapshots go by steps */
  int64_t every_steps; /* or zero */
  int64_t history_every;
  bool fields[MAX_FIELDS][STATISTICS];
  double average_from;       /* averages take the steps that end after this time ... */
  int64_t average_from_step; /* ... or after this step */
  bool wall_averages;
  double checkpoint_minutes;
  int picture_count;
  PictureChoice *pictures;
} OutputChoice;

typedef struct {
  Arena arena;
  const char *path, *name;
  const char *text;        /* without the overrides */
  const Setting *settings; /* as they run; the files they name are in inputs/ */
  const InputFile *inputs;
  size_t input_bytes;
  Scope scope;
  GridAxis grid[2];
  bool axisymmetric;         /* about y = 0 */
  bool swirls;               /* the velocity has a third component, round that axis */
  double viscosity, density; /* the former is kinematic, and zero where it follows a law */
  Formula viscosity_law;     /* one that varies; over `law_density` it is kinematic */
  double law_density;
  int part_count;
  Part *parts; /* side by side, in rising order */
  Initial initial;
  Formula forcing[2];
  /* One that uses fields. If those are only u and v, `forcing` has its value at rest. */
  Formula field_forcing[2];
  double gravity[2];
  Timing time;
  SolverChoice solver;
  int body_count, scalar_count, zone_count, probe_count, line_count, monitor_count;
  Body *bodies;
  Scalar *scalars;
  Zone *zones;
  ReservoirCase *reservoir; /* NULL for a flow */
  int field_count;
  const char **field_names; /* by field, then by statistic; NULL after the last */
  Probe *probes;
  Line *lines;
  Monitor *monitors;
  OutputChoice output;
} Case;

bool has_moving_body(const Case *spec);

/* Whether a scalar's sources or conditions do. */
bool depends_on_time(const Case *spec, const Scalar *scalar);

/* Whether a component of the forcing depends on that of the velocity. */
static inline bool has_forcing_drag(const Case *spec) {
  return spec->field_forcing[0].uses & USES_U || spec->field_forcing[1].uses & USES_V;
}

/* What a picture can show: the fields' names, and then those of u and v. NULL comes last. */
const char **picture_subjects(Arena *arena, const Case *spec);

/* Of the subject at this place in that list. */
PictureChoice plain_picture(Arena *arena, const Case *spec, int subject);

/* Why the case has no such field, or NULL. */
const char *field_fault(const Case *spec, int field, Statistic statistic);

/* Why it cannot be drawn, or NULL. */
const char *picture_fault(const Case *spec, const PictureChoice *picture);
bool is_pictured(const Case *spec, int field);

double smallest_width(const GridAxis *axis);
double largest_width(const GridAxis *axis);

static inline double finest_width(const Case *spec) {
  return qs_min(smallest_width(&spec->grid[0]), smallest_width(&spec->grid[1]));
}

static inline bool is_zero(const Formula *formula) {
  return !formula->uses && formula->program.constant == 0;
}

static inline bool has_rigid_wall(const Body *body) {
  return !body->deforms && !body->has_surface;
}

static inline bool has_velocity(const Body *body) {
  return body->moves || body->has_surface || !is_zero(&body->spin);
}

/* Whether some body moves, or blows through its surface. */
static inline bool has_active_body(const Case *spec) {
  bool found = false;
  for (int b = 0; b < spec->body_count; b++) {
    found = found || spec->bodies[b].moves || !is_zero(&spec->bodies[b].surface[0]);
  }
  return found;
}

/* Of the part above the axis, turned round it. */
typedef struct {
  double volume, area;
} Revolved;

Revolved revolved(const Body *body);

/* Whether a side's swirl or a body's depends on the time. */
bool swirl_varies(const Case *spec);

static inline double reference_area(const Case *spec, const Body *body) {
  return body->reference_length * (spec->axisymmetric ? M_PI / 4 * body->reference_length : 1);
}

/* Relative to the body's centre, before its rigid motion. */
Outline deformed_outline(Arena *arena, const Body *body, double time);

/* Where a whole run's steps must land after this many snapshots. One just before the end gives way
 * to the last. */
static inline double snapshot_landing(const Case *spec, int64_t passed) {
  const double time = (double)(passed + 1) * spec->output.every;
  return spec->time.end - time > 0.01 * spec->output.every ? time : spec->time.end;
}

static inline double axis_length(const GridAxis *axis) {
  return axis->faces[axis->cells] - axis->faces[0];
}

static inline int64_t cell_count(const Case *spec) {
  return (int64_t)spec->grid[0].cells * spec->grid[1].cells;
}

static inline int field_components(const Case *spec, int field) {
  return field_has(field, FIELD_IS_VECTOR) ? 2 + spec->swirls : 1;
}

/* How many values a field has along an axis. */
static inline size_t field_extent(const Case *spec, int field, int axis) {
  return (size_t)spec->grid[axis].cells + (size_t)field_overhang(field, axis);
}
