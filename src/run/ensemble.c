/* In each round, every member queues a batch on its own stream before any waits, so a GPU works on
 * them all at once. Threads share the host's work, and on the CPU the steps too. Callbacks run
 * between the rounds, on the caller's thread. */
#include "run/ensemble.h"

#include "io/hdf5/hdf5_file.h"
#include "run/call.h"
#include "run/loop.h"

#include <omp.h>

#define ROUND_SECONDS 0.1

typedef struct {
  rsbflow_member *members;
  int count, threads;
} Ensemble;

typedef void Stage(Simulation *sim, Error *error);

static void perform(Simulation *sim, Stage *stage) {
  Call call = {.guard.error = sim->pursuit.outcome};
  if (setjmp(call.guard.escape) == 0) {
    open_call(&call);
    bind_call(&call, sim);
    sim->host.locale = call.host_locale;
    stage(sim, &call.guard.error);
  } else { /* memory has run out, so nothing more is tried */
    sim->pursuit.begun = sim->pursuit.stepping = false;
  }
  sim->pursuit.outcome = call.guard.error;
  close_call(&call);
}

/* Even a team of one would keep a member's own loops from reusing OpenMP's threads. */
static void share_out(const Ensemble *ensemble, void (*task)(Simulation *sim)) {
  if (ensemble->threads > 1) {
#pragma omp parallel for schedule(dynamic) num_threads(ensemble->threads)
    for (int k = 0; k < ensemble->count; k++) {
      task(ensemble->members[k].simulation);
    }
  } else {
    for (int k = 0; k < ensemble->count; k++) {
      task(ensemble->members[k].simulation);
    }
  }
}

/* A few large members on the CPU take turns, each on all the cores. */
static int choose_threads(const rsbflow_member *members, int count) {
  enum { LARGE_CELLS = 1 << 17 };
  const int cores = omp_get_max_threads();
  for (int k = 0; k < count; k++) {
    const Simulation *sim = members[k].simulation;
    const bool large = sim->backend.kind == QS_CPU && cell_count(&sim->spec) > LARGE_CELLS;
    if ((large && 2 * count <= cores) || (sim->folder && !HDF5_IS_THREAD_SAFE)) {
      return 1;
    }
  }
  return count < cores ? count : cores;
}

/* The CPU's batch is done once it is queued. */
static void queue_member(Simulation *sim) {
  if (sim->pursuit.stepping) {
    perform(sim, queue_batch);
  }
  if (sim->pursuit.stepping && sim->backend.kind == QS_CPU) {
    perform(sim, finish_batch);
  }
}

static void finish_member(Simulation *sim) {
  if (sim->pursuit.stepping && sim->backend.kind != QS_CPU) {
    perform(sim, finish_batch);
  }
}

static void end_member(Simulation *sim) {
  if (sim->pursuit.begun) {
    perform(sim, end_pursuit);
  }
}

/* Whether there is another round. One callback can stop all. */
static bool consult_hosts(const Ensemble *ensemble) {
  bool any = false, stopped = false;
  for (int k = 0; k < ensemble->count; k++) {
    Simulation *sim = ensemble->members[k].simulation;
    if (sim->pursuit.stepping) {
      perform(sim, consult_host);
    }
    any = any || sim->pursuit.stepping;
    stopped = stopped || sim->pursuit.stopped;
  }
  return any && !stopped;
}

/* Marks the members as busy, unless one is refused. One that has failed is let in, and sits out. */
static bool admit(const Ensemble *ensemble, const double *span, const char *function,
                  Error *error) {
  int admitted = 0;
  while (admitted < ensemble->count && no_error(error)) {
    const rsbflow_member *member = &ensemble->members[admitted];
    Simulation *sim = member->simulation;
    for (int k = 0; k < admitted; k++) {
      if (ensemble->members[k].simulation == sim) {
        set_error(error, EXIT_BAD_INPUT, "members %d and %d are the same simulation", k, admitted);
      }
    }
    if (!span && member->controls) {
      set_error(error, EXIT_BAD_INPUT, "%s: controls move only over a span", function);
    }
    if (no_error(error) && allows(sim, CHANGES, function, error)) {
      const int turns =
          sim->backend.kind == QS_CPU ? 1 + (ensemble->count - 1) / ensemble->threads : 1;
      sim->pursuit = (Pursuit){!span, span ? *span : 0, member->controls,
                               .batch_seconds = ROUND_SECONDS / turns};
      sim->busy = true;
      admitted++;
      if (allows(sim, NEEDS_HEALTH, function, &sim->pursuit.outcome)) {
        perform(sim, check_pursuit);
        *error = sim->pursuit.outcome;
      }
    }
  }
  for (int k = 0; k < admitted && !no_error(error); k++) {
    ensemble->members[k].simulation->busy = false;
  }
  return no_error(error);
}

rsbflow_status pursue_goals(rsbflow_member *members, int count, const double *span,
                            const char *function, Error *error) {
  const Ensemble ensemble = {members, count, choose_threads(members, count)};
  if (!admit(&ensemble, span, function, error)) {
    return (rsbflow_status)error->status;
  }
  for (int k = 0; k < count; k++) {
    if (no_error(&members[k].simulation->pursuit.outcome)) {
      perform(members[k].simulation, begin_pursuit);
    }
  }
  while (consult_hosts(&ensemble)) {
    share_out(&ensemble, queue_member);
    share_out(&ensemble, finish_member);
  }
  share_out(&ensemble, end_member);

  rsbflow_status status = RSBFLOW_OK;
  for (rsbflow_member *member = members + count; member-- > members;) {
    const Pursuit *pursuit = &member->simulation->pursuit;
    member->sat_out = !no_error(&member->simulation->failure) && !pursuit->begun;
    release_simulation(member->simulation, &pursuit->outcome);
    member->error = pursuit->outcome.message;
    member->status = pursuit->stepping && no_error(&pursuit->outcome)
                         ? RSBFLOW_STOPPED
                         : (rsbflow_status)pursuit->outcome.status;
    if (member->status != RSBFLOW_OK) {
      status = member->status;
      *error = pursuit->outcome;
    }
  }
  return status;
}
