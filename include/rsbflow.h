/* rsbflow: 2-D incompressible flow, on a GPU or on CPU threads. The manual is docs/library.md.
 *
 * The library never prints and never exits. Simulations are independent of each other, and one
 * thread at a time may use each. A call that does not succeed gives back NULL or an empty array. */
#ifndef RSBFLOW_H
#define RSBFLOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct rsbflow_simulation rsbflow_simulation;
typedef struct rsbflow_state rsbflow_state;

typedef enum {
  RSBFLOW_OK,
  RSBFLOW_FAILED,    /* the flow blew up, a solve or a write failed, or memory ran out */
  RSBFLOW_BAD_INPUT, /* the case or the call was refused, and nothing has changed */
  RSBFLOW_STOPPED    /* by the progress callback; the simulation can go on */
} rsbflow_status;

typedef enum { RSBFLOW_AUTO, RSBFLOW_CUDA, RSBFLOW_CPU } rsbflow_backend;

typedef struct {
  int64_t step;
  double time, dt;
  double done;       /* the share of the span, or of the whole run */
  double steps_left; /* an estimate */
  bool may_settle;   /* a steady state may end the run sooner */
} rsbflow_progress;

/* Zero is the default of each member. The strings are copied. */
typedef struct {
  const char *path;             /* of the case file; with `text`, only its name and its folder */
  const char *text;             /* the case itself */
  const char *const *overrides; /* "KEY=VALUE" as for --set, ending with NULL */
  rsbflow_backend backend;
  int device;           /* the GPU's number */
  const char *output;   /* a folder for the command's files; without one, none is written */
  bool resume;          /* from that folder's checkpoint, if it has one */
  bool discard_history; /* keep no rows in memory */
  /* Called between batches of steps, about ten times a second. Return false to stop. */
  bool (*on_progress)(void *context, const rsbflow_progress *progress);
  /* Gets the command's notes, such as which back end runs. --quiet leaves out the routine ones. */
  void (*on_note)(void *context, const char *text, bool routine);
  void *context;
} rsbflow_options;

/* Row-major values, which the caller releases with free(). */
typedef struct {
  double *values;
  size_t count;
  int rank;
  size_t shape[3];
} rsbflow_array;

/* An array of the caller's, in the host's memory or in that of the simulation's GPU. */
typedef struct {
  const void *values;
  bool single; /* floats, not doubles */
  int rank;
  size_t shape[3];
  ptrdiff_t strides[3]; /* in values */
} rsbflow_view;

/* A list of these ends with a name that is NULL. */
typedef struct {
  const char *name;
  double value;
} rsbflow_control;

/* One simulation of an ensemble. */
typedef struct {
  rsbflow_simulation *simulation;
  const rsbflow_control *controls; /* as for rsbflow_steer; or NULL */
  rsbflow_status status;           /* the call sets this and the rest */
  const char *error;               /* it lasts until the simulation changes */
  bool sat_out;                    /* since it had failed before */
} rsbflow_member;

/* Why this thread's last call gave RSBFLOW_FAILED or RSBFLOW_BAD_INPUT; otherwise "". */
const char *rsbflow_error(void);

rsbflow_status rsbflow_create(const rsbflow_options *options, rsbflow_simulation **simulation);

/* Completes the output folder first, and so can fail; the simulation is gone even then. */
rsbflow_status rsbflow_free(rsbflow_simulation *simulation);

/* By exactly this span of time, whatever the case's end. */
rsbflow_status rsbflow_advance(rsbflow_simulation *simulation, double span);

/* The same, while these controls move linearly to their values. */
rsbflow_status rsbflow_steer(rsbflow_simulation *simulation, double span,
                             const rsbflow_control *controls);

/* To the case's end, as the command does. */
rsbflow_status rsbflow_run(rsbflow_simulation *simulation);

/* Those calls on many simulations, side by side. Each gets the same bits as alone, and one that
 * fails does not stop the others. The status is that of the first member that did not succeed. */
rsbflow_status rsbflow_advance_ensemble(rsbflow_member *members, int count, double span);
rsbflow_status rsbflow_run_ensemble(rsbflow_member *members, int count);

rsbflow_status rsbflow_get_control(rsbflow_simulation *simulation, const char *name, double *value);
rsbflow_status rsbflow_set_control(rsbflow_simulation *simulation, const char *name, double value);

/* The GPU's number, or -1 on the CPU. */
int rsbflow_device(const rsbflow_simulation *simulation);

double rsbflow_time(const rsbflow_simulation *simulation);
const char *rsbflow_name(const rsbflow_simulation *simulation);

/* An array as in a snapshot. "x" and "y" are the cells' faces. */
rsbflow_status rsbflow_get_field(rsbflow_simulation *simulation, const char *name,
                                 rsbflow_array *field);

/* The same into `field->values`, which has room for `field->count` in the host's memory or the
 * GPU's. Where that is NULL, the call only gives the count and the shape. */
rsbflow_status rsbflow_get_field_into(rsbflow_simulation *simulation, const char *name,
                                      rsbflow_array *field);

/* A scalar, "velocity", "u_face", "v_face", "forcing_x" or "forcing_y", laid out as
 * rsbflow_get_field gives it. In a reservoir, "saturation" or "permeability". */
rsbflow_status rsbflow_set_field(rsbflow_simulation *simulation, const char *name,
                                 const double *values, size_t count);
rsbflow_status rsbflow_set_field_from(rsbflow_simulation *simulation, const char *name,
                                      const rsbflow_view *view);

/* A PNG file of the present state, which the caller releases with free(). The name is a picture's
 * or a field's, or NULL for the case's first picture. */
rsbflow_status rsbflow_get_picture(rsbflow_simulation *simulation, const char *name, char **png,
                                   size_t *size);

/* A column of history.csv. */
rsbflow_status rsbflow_get_history(rsbflow_simulation *simulation, const char *name,
                                   rsbflow_array *column);

/* The rows that output.history_every keeps, from the `first` on; and then the last step's, whether
 * or not it is one of them. */
rsbflow_status rsbflow_get_rows(rsbflow_simulation *simulation, size_t first, rsbflow_array *rows);

/* Forgets the rows so far, but for the last. The files and the summary lose nothing. */
rsbflow_status rsbflow_clear_history(rsbflow_simulation *simulation);

/* The text of summary.json, which the caller releases with free(). */
rsbflow_status rsbflow_get_summary(rsbflow_simulation *simulation, char **json);

/* These count from 0 and give NULL past the last. The text lasts until the simulation changes. */
const char *rsbflow_column_name(const rsbflow_simulation *simulation, int index);
const char *rsbflow_control_name(const rsbflow_simulation *simulation, int index);
const char *rsbflow_warning(const rsbflow_simulation *simulation, int index);

/* For a reservoir with a `match`: the misfit of a run from the start at the present permeability,
 * and its derivative by each cell's ln k, from the adjoint. The simulation stays where it is. */
rsbflow_status rsbflow_misfit_gradient(rsbflow_simulation *simulation, double *misfit,
                                       rsbflow_array *gradient);

/* The same by forward sensitivities, for the case's parameters in a list that ends with NULL. */
rsbflow_status rsbflow_misfit_sensitivities(rsbflow_simulation *simulation,
                                            const char *const *parameters, double *misfit,
                                            double *slopes);

/* A state holds all that a simulation needs to go on with the same bits. It outlives that
 * simulation, and any like one can restore it, even after a failure. */
rsbflow_status rsbflow_save(rsbflow_simulation *simulation, rsbflow_state **state);
rsbflow_status rsbflow_restore(rsbflow_simulation *simulation, const rsbflow_state *state);
void rsbflow_free_state(rsbflow_state *state);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
