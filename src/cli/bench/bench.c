/* rsbflow bench */
#include "base/wall_clock.h"
#include "cli/bench/cases.h"
#include "cli/bench/phases.h"
#include "cli/common/backend.h"
#include "flow/flow.h"
#include "io/tables/csv.h"
#include "io/tables/history.h"

#include <errno.h>
#include <string.h>

typedef struct {
  QsBackend *backend;
  double bandwidth; /* of a copy, in bytes a second */
  json_t *entry;    /* of the benchmark that runs */
  Phases phases;
} Bench;

static void advance_to(Flow *flow, History *history, FILE *file, Batch until, Error *error) {
  while (flow->domain.now.time < until.landing && flow->domain.now.step < until.step &&
         flow_advance(flow, until, error)) {
    extend_history(history, &(Model){flow->spec, &flow->domain, .flow = flow});
    write_csv_rows(file, history->rows, history->count, history->columns);
    history->count = 0;
  }
}

static Batch until_time(double time) {
  return (Batch){time, INFINITY, INT64_MAX, 0, 0};
}

/* The start or the end of a kind's own window; or else this time. */
static Batch window_end(const BenchCase *subject, bool end, double time) {
  const Timing *timing = &subject->spec.time;
  const double from = subject->kind->from;
  return from == 0 ? until_time(time)
         : timing->steps == INT64_MAX
             ? until_time(end ? timing->end : from)
             : (Batch){INFINITY, INFINITY, end ? timing->steps : (int64_t)from, 0, 0};
}

/* A reference step is 0.5 h / V, and the driving speed V is 1 but in a user's case. Slow set-ups
 * get a shorter window. The kernels are timed over a few more steps. */
static void time_steps(Bench *bench, BenchCase *subject, Error *error) {
  enum { WATCHED = 20 };
  Flow *flow = &subject->flow;
  const int timed = subject->kind->cusparse ? 20 : bench->backend->kind == QS_CUDA ? 2000 : 200;
  const int skipped = timed / 5;
  const StepControl *control = &flow->domain.control;
  const double speed = subject->kind->text ? 1 : control->expected_speed;
  const double reference = speed > 0 ? 0.5 * control->smallest_width / speed : control->idle_dt;
  const double cells = (double)cell_count(flow->spec);
  FILE *file = tmpfile();
  if (!file) {
    set_error(error, EXIT_RUN_FAILED, "cannot make a temporary file for the history");
    return;
  }
  History history = history_create(&(Model){.domain = &flow->domain});
  advance_to(flow, &history, file, window_end(subject, false, skipped * reference), error);
  const int64_t first = flow->domain.now.step;
  history.iterations = 0;
  const double start = wall_seconds();
  advance_to(flow, &history, file, window_end(subject, true, (skipped + timed) * reference), error);
  const double seconds = wall_seconds() - start, each = seconds / timed,
               steps = (double)(flow->domain.now.step - first);
  const double iterations = history.iterations / steps;
  const double staging = 8 * (cells + (flow->diagnostics.stream ? flow->domain.mesh.size : 0));
  const double bytes = ((double)bench->backend->most_bytes_held - staging) / cells;
  if (no_error(error)) {
    if (subject->kind->from > 0) {
      printf("%.4g ns per cell per step (%.4g s in all)\n", 1e9 * seconds / (steps * cells),
             seconds);
    } else {
      printf("%.4g ns per cell per reference step (%.4g us each; %d after the first %d)\n",
             1e9 * each / cells, 1e6 * each, timed, skipped);
      json_put(&bench->entry, "ns_per_cell_reference_step", json_figure(1e9 * each / cells));
    }
    printf("    %.0f steps, %.2f iterations a step, max_divergence %.1e, %.1f bytes a cell and "
           "%.0f to stage snapshots\n",
           steps, iterations, history.max_divergence, bytes, staging / cells);
    json_put(&bench->entry, "ns_per_cell_step", json_figure(1e9 * seconds / (steps * cells)));
    json_put(&bench->entry, "steps", json_figure(steps));
    json_put(&bench->entry, "mean_iterations", json_figure(iterations));
    json_put(&bench->entry, "max_divergence", json_figure(history.max_divergence));
    json_put(&bench->entry, "bytes_per_cell", json_figure(bytes));
  }
  if (no_error(error) && !subject->kind->cusparse) {
    begin_phases(&bench->phases, bench->backend, cells);
    advance_to(flow, &history, file,
               (Batch){INFINITY, INFINITY, flow->domain.now.step + WATCHED, 0, 0}, error);
    Sweeps sweeps = {0};
    if (!flow->momentum.viscous.stiff) {
      download(&flow->domain, &sweeps, flow->momentum.viscous.sweeps, sizeof sweeps);
    }
    bench->phases.semi_implicit = sweeps.convective != 0;
    end_phases(&bench->phases, bench->backend, WATCHED);
    print_phases(&bench->phases, "step", bench->bandwidth);
  }
  fclose(file);
  history_free(&history);
}

/* So that the next refresh finds every value changed, and builds all the coarse levels. */
static void spoil_matrix(Flow *flow) {
  const LatticeSystem *poisson = &flow->pressure.poisson;
  const size_t cells = (size_t)cell_count(flow->spec);
  flow->backend->ops->zero(flow->backend, poisson->rows.west, (cells - 1) * sizeof(double));
  qs_cg_refresh(poisson->cg);
  qs_backend_wait(flow->backend);
}

/* Assembly, the preconditioner's set-up, and CG from zero until the residual is down by 1e-8. */
static QsCgState solve_once(Flow *flow, QsCg *cg, const double *rhs, int max_iterations) {
  qs_cg_set_goal(cg, (QsCgGoal){.reduction = 1e-8, .max_iterations = max_iterations});
  rebuild_matrix(&flow->pressure); /* the first guess is still zero */
  if (cg != flow->pressure.poisson.cg) {
    qs_cg_refresh(cg);
  }
  qs_cg_solve(cg, rhs, flow->pressure.poisson.rows.solution);
  return qs_cg_result(cg);
}

/* A first pass of one iteration warms up; the best of the rest counts. */
static void time_solve(Bench *bench, BenchCase *subject, Error *error) {
  enum { UNLIMITED = 1000000 };
  QsBackend *backend = bench->backend;
  Flow *flow = &subject->flow;
  const size_t cells = (size_t)cell_count(flow->spec);
  const bool multigrid = subject->kind->preconditioner == QS_MULTIGRID;
  const QsCgOptions options = {subject->kind->preconditioner, .singular = true,
                               .cusparse = subject->kind->cusparse};
  QsCg *cg =
      multigrid ? flow->pressure.poisson.cg : qs_cg_create(flow->pressure.poisson.matrix, &options);
  const double *rhs = random_vector(&flow->domain.pool, cells);
  QsCgState result = {0};
  double best = INFINITY;
  for (int pass = 0; pass < (multigrid ? 6 : 2) && backend->status == QS_OK; pass++) {
    spoil_matrix(flow);
    const double start = wall_seconds();
    result = solve_once(flow, cg, rhs, pass > 0 ? UNLIMITED : 1);
    best = pass > 0 ? qs_min(wall_seconds() - start, best) : best;
  }
  if (backend->status != QS_OK || result.outcome != QS_CONVERGED) {
    set_error(error, EXIT_RUN_FAILED, "the solve failed: %s",
              backend->status != QS_OK ? backend->message : "it did not converge");
  } else {
    printf("%.4g ns per unknown (%.4g ms, %d iterations)\n", 1e9 * best / (double)cells, 1e3 * best,
           result.iterations);
    json_put(&bench->entry, "ns_per_unknown", json_figure(1e9 * best / (double)cells));
    json_put(&bench->entry, "iterations", json_figure(result.iterations));
  }
  if (!multigrid) {
    qs_cg_free(cg);
  } else if (no_error(error)) {
    spoil_matrix(flow);
    begin_phases(&bench->phases, backend, (double)cells);
    solve_once(flow, cg, rhs, UNLIMITED);
    end_phases(&bench->phases, backend, 1);
    print_phases(&bench->phases, "solve", bench->bandwidth);
  }
}

static void run_benchmark(Bench *bench, const char *name, Error *error) {
  BenchCase subject;
  bench->backend->most_bytes_held = 0;
  bench->phases.count = 0;
  if (open_bench_case(&subject, bench->backend, name, error)) {
    printf("%-21s ", name);
    json_put(&bench->entry, "name", json_text(name));
    (subject.kind->solve_only ? time_solve : time_steps)(bench, &subject, error);
    json_put(&bench->entry, "phases", list_phases(&bench->phases, bench->bandwidth));
    fflush(stdout);
  }
  close_bench_case(&subject);
}

/* The CPU's threads each copy a part. */
static void copy_once(QsBackend *backend, char *to, const char *from, size_t bytes) {
  const int parts = backend->kind == QS_CPU ? 256 : 1;
  const size_t part = bytes / (size_t)parts;
#pragma omp parallel for if (parts > 1)
  for (int k = 0; k < parts; k++) {
    backend->ops->copy(backend, to + (size_t)k * part, from + (size_t)k * part, part);
  }
}

static void time_copy(Bench *bench) {
  enum { SIZE = 256 << 20, COPIES = 8 };
  QsBackend *backend = bench->backend;
  QsPool pool = {.backend = backend};
  const void *from = random_vector(&pool, SIZE / sizeof(double));
  void *to = qs_pool_device(&pool, SIZE, 1);
  double start = 0;
  for (int k = 0; k <= COPIES && backend->status == QS_OK; k++) {
    copy_once(backend, to, from, SIZE);
    if (k == 0) {
      backend->ops->wait(backend);
      start = wall_seconds();
    }
  }
  backend->ops->wait(backend);
  bench->bandwidth = 2.0 * SIZE * COPIES / (wall_seconds() - start);
  if (backend->status == QS_OK) {
    printf("%-22s%.0f GB/s, read plus written, on %s\n", "copy", 1e-9 * bench->bandwidth,
           backend->name);
  }
  qs_pool_free(&pool);
}

static void run_benchmarks(Bench *bench, const char **names, int count, const char *path,
                           Error *error) {
  time_copy(bench);
  json_t *root = json_object(), *entries = json_array();
  for (int k = 0; k < count && no_error(error); k++) {
    bench->entry = json_object();
    run_benchmark(bench, names[k], error);
    json_put(&entries, NULL, bench->entry);
  }
  json_put(&root, "version", json_text(RSBFLOW_VERSION));
  json_put(&root, "device", json_text(bench->backend->name));
  json_put(&root, "copy_bytes_per_second", json_figure(bench->bandwidth));
  json_put(&root, "benchmarks", entries);
  if (path && no_error(error) &&
      json_dump_file(root, path, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0) {
    set_error(error, EXIT_RUN_FAILED, "cannot write %s: %s", path, strerror(errno));
  }
  json_decref(root);
}

int bench_command(const Options *options, Error *error) {
  static const char *gpu_names[] = {"cavity-256",    "cavity-1024",         "cavity-3001",
                                    "cavity-4096",   "cavity-scalar-4096",  "periodic-4096",
                                    "solve-1024",    "solve-baseline-1024", "solve-4096",
                                    "cylinder-4096", "moving-cylinder-4096"};
  static const char *cpu_names[] = {"cavity-256", "solve-256", "solve-jacobi-256"};
  bool needs_gpu = false;
  for (int k = 0, side = 0; k < options->operand_count; k++) {
    const BenchKind *kind = find_bench_kind(options->operands[k], &side, error);
    needs_gpu = needs_gpu || (kind && kind->cusparse);
  }
  QsBackend backend;
  if (!no_error(error) || !open_backend(&backend, options, error)) {
    return (int)error->status;
  }
  const bool gpu = backend.kind == QS_CUDA, named = options->operand_count > 0;
  const char **names = named ? options->operands : gpu ? gpu_names : cpu_names;
  const int count = named ? options->operand_count
                    : gpu ? COUNT_OF(gpu_names)
                          : COUNT_OF(cpu_names);
  if (needs_gpu && !gpu) {
    set_error(error, EXIT_BAD_INPUT, "the cuSPARSE baselines need the CUDA back end");
  } else {
    run_benchmarks(&(Bench){.backend = &backend}, names, count, options->json, error);
  }
  qs_backend_close(&backend);
  return (int)error->status;
}
