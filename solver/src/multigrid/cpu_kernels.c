/* Red-black SOR sweeps on CPU threads, one colour at a time over the whole level.
 *
 * While a level is smoothed, each row of `smoothed` and `rhs` holds its even columns first and then
 * its odd ones. The cells of one colour thus lie side by side, and fill whole vectors. */
#include "multigrid/kernels.h"

#include <string.h>

QS_MULTIGRID_KERNELS(QS_ROW_LOOP)

/* What is done to each cell. It is a constant in each loop. */
typedef enum { START, RELAX, FIND_RESIDUAL, CORRECT } Work;

typedef struct {
  const QsLevelPair *pair;
  int colour;
  float omega;
} Sweep;

/* A row of the level, with the rows of z that it is coupled to. */
typedef struct {
  const QsLevelPair *pair;
  int j, nx, evens;
  float omega;
  const float *east, *north, *south, *row_sum, *rhs, *above, *below, *coarse;
  float *z, *result;
} Row;

QS_INLINE Row row_of(const Sweep *sweep, int j) {
  const QsLevel *level = &sweep->pair->fine, *coarse = &sweep->pair->coarse;
  const ptrdiff_t nx = level->nx, at = j * nx;
  float *z = level->smoothed + at;
  return (Row){.pair = sweep->pair,
               .j = j,
               .nx = level->nx,
               .evens = (level->nx + 1) / 2,
               .omega = sweep->omega,
               .east = level->east + at,
               .north = level->north + at,
               .south = level->north + qs_wrap(j - 1, level->ny) * nx,
               .row_sum = level->row_sum + at,
               .rhs = level->rhs + at,
               .above = j == level->ny - 1 ? level->periodic_rows : z + nx,
               .below = j == 0 ? level->periodic_rows + nx : z - nx,
               .coarse = coarse->result + (ptrdiff_t)(j / 2) * coarse->nx,
               .z = z,
               .result = level->result + at};
}

QS_INLINE int sorted_place(const Row *row, int i) {
  return (i & 1) * row->evens + i / 2;
}

QS_INLINE QsStencil row_stencil(const Row *row, int i, int west) {
  return (QsStencil){row->east[west], row->east[i], row->south[i], row->north[i], row->row_sum[i]};
}

/* The places are those in the sorted row. */
QS_INLINE float worked(const Row *row, Work work, QsStencil stencil, int own, int west, int east) {
  if (work == START) {
    return inverse_diagonal(stencil) * row->rhs[own];
  }
  const QsNeighbours z = {row->z[west], row->z[east], row->below[own], row->above[own]};
  return work == RELAX ? sor_update(stencil, inverse_diagonal(stencil), row->rhs[own], row->z[own],
                                    z, row->omega)
                       : stencil_residual(stencil, row->rhs[own], row->z[own], z);
}

QS_INLINE float worked_at_end(const Row *row, Work work, int i) {
  const int west = qs_wrap(i - 1, row->nx), own = sorted_place(row, i);
  return work == CORRECT
             ? row->z[own] + prolongation_at(row->pair, i, row->j)
             : worked(row, work, row_stencil(row, i, west), own, sorted_place(row, west),
                      sorted_place(row, qs_wrap(i + 1, row->nx)));
}

QS_INLINE float *outcome(const Row *row, Work work, int i, int own) {
  return work == FIND_RESIDUAL ? &row->result[i] : &row->z[own];
}

/* The columns of one parity among from <= i < to, none at the row's ends. */
QS_INLINE void work_on_run(const Row *row, Work work, int parity, int from, int to, bool uniform) {
  const int own = parity * row->evens, west = (1 - parity) * row->evens + parity - 1;
  const QsStencil usual = row_stencil(row, from, from - 1);
  QS_SIMD for (int k = (from + 1 - parity) / 2; k < (to + 1 - parity) / 2; k++) {
    const int i = 2 * k + parity;
    if (work == CORRECT) {
      row->z[own + k] += uniform ? row->coarse[k] : prolongation_at(row->pair, i, row->j);
    } else {
      *outcome(row, work, i, own + k) = worked(
          row, work, uniform ? usual : row_stencil(row, i, i - 1), own + k, west + k, west + k + 1);
    }
  }
}

/* Where the first patch from column `from` on begins whose mark differs, or else `end`. */
static inline int end_of_run(const uint8_t *marks, int from, int end) {
  const uint8_t *first = marks + from / QS_PATCH;
  const uint8_t *other =
      memchr(first, !*first, (size_t)((end - 1) / QS_PATCH + 1 - from / QS_PATCH));
  return other ? (int)(other - marks) * QS_PATCH : end;
}

QS_INLINE void work_on_row(const Row *row, Work work, int parity) {
  const QsLevel *level = &row->pair->fine;
  const uint8_t *marks =
      level->uniform ? level->uniform + (ptrdiff_t)(row->j / QS_PATCH) * patches_of(level).nx
                     : NULL;
  const int last = row->nx - 1;
  /* With an odd number of columns the two ends are neighbours of one colour. */
  const float left = parity == 0 ? worked_at_end(row, work, 0) : 0;
  const float right = parity == (last & 1) ? worked_at_end(row, work, last) : 0;
  for (int from = 1, to = 0; from < last; from = to) {
    to = marks ? end_of_run(marks, from, last) : last;
    if (marks && marks[from / QS_PATCH]) {
      work_on_run(row, work, parity, from, to, true);
    } else {
      work_on_run(row, work, parity, from, to, false);
    }
  }
  if (parity == 0) {
    *outcome(row, work, 0, 0) = left;
  }
  if (parity == (last & 1)) {
    *outcome(row, work, last, sorted_place(row, last)) = right;
  }
}

/* Sorts the right-hand side by way of `result`, and makes the first half sweep from zero. */
QS_WIDE static void start_rows(const void *shared, QsShare share, QsTotals *totals QS_UNUSED) {
  const QsLevel *level = &((const Sweep *)shared)->pair->fine;
  for (int j = share.first; j < share.last; j++) {
    const Row row = row_of(shared, j);
    float *rhs = level->rhs + (ptrdiff_t)j * row.nx;
    if (level->residual) {
      const double *residual = level->residual + (ptrdiff_t)j * row.nx;
      const double mean = level->cg->mean, per_scale = level->cg->per_scale;
      QS_SIMD for (int i = 0; i < row.nx; i++) {
        row.result[i] = narrowed_residual(residual[i], mean, per_scale);
      }
    } else {
      memcpy(row.result, rhs, (size_t)row.nx * sizeof *rhs);
    }
    rhs[row.evens - 1] = row.result[2 * row.evens - 2];
    QS_SIMD for (ptrdiff_t k = 0; k < row.nx / 2; k++) {
      rhs[k] = row.result[2 * k];
      rhs[row.evens + k] = row.result[2 * k + 1];
    }
    memset(row.z, 0, (size_t)row.nx * sizeof *row.z);
    work_on_row(&row, START, (j + QS_RED) & 1);
  }
}

QS_WIDE static void loop_relax(const void *shared, QsShare share, QsTotals *totals QS_UNUSED) {
  for (int j = share.first; j < share.last; j++) {
    const Row row = row_of(shared, j);
    work_on_row(&row, RELAX, (j + ((const Sweep *)shared)->colour) & 1);
  }
}

QS_INLINE void work_on_both_colours(const Sweep *sweep, QsShare share, Work work) {
  for (int j = share.first; j < share.last; j++) {
    const Row row = row_of(sweep, j);
    for (int parity = 0; parity < 2; parity++) {
      work_on_row(&row, work, parity);
    }
  }
}

QS_WIDE static void residual_rows(const void *shared, QsShare share, QsTotals *totals QS_UNUSED) {
  work_on_both_colours(shared, share, FIND_RESIDUAL);
}

QS_WIDE static void correct_rows(const void *shared, QsShare share, QsTotals *totals QS_UNUSED) {
  work_on_both_colours(shared, share, CORRECT);
}

/* Puts z into `result` in the usual order. On the finest level it also sums rhs times z. */
QS_WIDE static void finish_rows(const void *shared, QsShare share, QsTotals *totals) {
  for (int j = share.first; j < share.last; j++) {
    const Row row = row_of(shared, j);
    row.result[2 * row.evens - 2] = row.z[row.evens - 1];
    QS_SIMD for (ptrdiff_t k = 0; k < row.nx / 2; k++) {
      row.result[2 * k] = row.z[k];
      row.result[2 * k + 1] = row.z[row.evens + k];
    }
    QS_REDUCE_SPAN(0, row.pair->fine.cg ? row.nx : 0,
                   qs_pack_totals(&(double){(double)row.rhs[i] * (double)row.z[i]}, 1, 0), 1, 0)
  }
}

/* With an odd number of rows the first and the last share their colours, so each reads a copy of
 * the other. */
static bool pass_over(QsBackend *backend, QsShareLoop *loop, Sweep sweep, QsTotals *totals) {
  const QsLevel *level = &sweep.pair->fine;
  const size_t nx = (size_t)level->nx;
  if (backend->status == QS_OK) {
    memcpy(level->periodic_rows, level->smoothed, nx * sizeof(float));
    memcpy(level->periodic_rows + nx, level->smoothed + (size_t)(level->ny - 1) * nx,
           nx * sizeof(float));
  }
  return qs_cpu_share_out(backend, loop, &sweep, grid_of(level), totals);
}

static void sweep_from(QsBackend *backend, const QsLevelPair *pair, int half, int first_colour) {
  QsTotals none;
  for (; half < 2 * pair->fine.sweeps; half++) {
    pass_over(backend, loop_relax,
              (Sweep){pair, (first_colour + half) & 1, sor_factor(&pair->fine, half)}, &none);
  }
}

static void smooth_down(QsBackend *backend, const QsLevelPair *pair) {
  const double start = qs_cpu_start_timer(backend);
  QsTotals none;
  pass_over(backend, start_rows, (Sweep){.pair = pair}, &none);
  sweep_from(backend, pair, 1, QS_RED);
  pass_over(backend, residual_rows, (Sweep){.pair = pair}, &none);
  qs_cpu_stop_timer(backend, "smooth_down", start);
  run_restrict_residual(backend, pair, grid_of(&pair->coarse));
}

static void smooth_up(QsBackend *backend, const QsLevelPair *pair) {
  const double start = qs_cpu_start_timer(backend);
  QsTotals totals;
  pass_over(backend, correct_rows, (Sweep){.pair = pair}, &totals);
  sweep_from(backend, pair, 0, QS_BLACK);
  if (pass_over(backend, finish_rows, (Sweep){.pair = pair}, &totals) && pair->fine.cg) {
    end_cycle(&pair->fine, totals.sum[0]);
  }
  qs_cpu_stop_timer(backend, "smooth_up", start);
}

static void invert_coarsest(QsBackend *backend, const QsCoarsest *coarsest) {
  if (backend->status == QS_OK) {
    invert_if_changed(coarsest, 0, 1);
  }
}

static void solve_bottom(QsBackend *backend, const QsBottomLevels *bottom) {
  const QsLevel *level = &bottom->coarsest.level;
  for (int at = 0; backend->status == QS_OK && at < level->nx * level->ny; at++) {
    level->result[at] =
        (float)coarsest_sum(&bottom->coarsest, at % level->nx, at / level->nx, 0, 1);
  }
}

const QsMultigridKernels qs_cpu_multigrid_kernels = {QS_MULTIGRID_KERNELS(QS_ROW_ENTRY) NULL, NULL};
