#include "run/fields.h"

#include "base/text.h"
#include "run/results.h"

#include <string.h>

/* What a name stands for. A forcing lies as the velocity's faces do. */
typedef struct {
  enum { SNAPSHOT_FIELD, GRID_FACES, ADDED_FORCING } kind;
  int field, axis;
  Statistic statistic;
} Named;

static bool resolve(const Case *spec, const char *name, Named *named, Error *error) {
  const int axis = find_word(name, (const char *const[]){"x", "y", NULL});
  const int c = find_word(name, spec->field_names) < 0 && !spec->reservoir
                    ? find_word(name, added_forcing_names)
                    : -1;
  const int choice = axis < 0 && c < 0 ? find_kept_field(spec, name, error) : 0;
  *named = axis >= 0 ? (Named){GRID_FACES, .axis = axis}
           : c >= 0  ? (Named){ADDED_FORCING, FIELD_U_FACE + c, .axis = c}
                     : (Named){SNAPSHOT_FIELD, choice / STATISTICS,
                               .statistic = (Statistic)(choice % STATISTICS)};
  return choice >= 0;
}

static rsbflow_array layout_of(const Case *spec, Named named) {
  if (named.kind == GRID_FACES) {
    const size_t count = (size_t)spec->grid[named.axis].cells + 1;
    return (rsbflow_array){NULL, count, 1, {count}};
  }
  const size_t nx = field_extent(spec, named.field, 0), ny = field_extent(spec, named.field, 1);
  return field_components(spec, named.field) > 1
             ? (rsbflow_array){NULL, 3 * ny * nx, 3, {ny, nx, 3}}
             : (rsbflow_array){NULL, ny * nx, 2, {ny, nx}};
}

static void fill_in_backend(const Model *model, Named named, double *values, size_t count) {
  QsBackend *backend = model->domain->backend;
  const size_t bytes = count * sizeof *values;
  const double *added =
      named.kind == ADDED_FORCING ? model->flow->momentum.given_forcing[named.axis].added : NULL;
  const int components =
      named.kind == SNAPSHOT_FIELD ? field_components(model->spec, named.field) : 0;
  backend->ops->zero(backend, values, bytes);
  if (named.kind == GRID_FACES) {
    upload(model->domain, values, model->spec->grid[named.axis].faces, bytes);
  } else if (added) {
    backend->ops->copy(backend, values, added, bytes);
  }
  for (int c = 0; c < components; c++) {
    copy_model_field(model, named.field, named.statistic, c, values + c, components > 1 ? 3 : 1);
  }
  qs_backend_wait(backend);
}

/* Room on the GPU for an array of the host's: the staging, if that will do. Without any, the call
 * is refused and the flow goes on. */
static double *borrow_room(const Model *model, QsPool *pool, size_t bytes, Error *error) {
  const QsGrid staged = cells_and(model->domain, 1, 1);
  if (!backend_is_well(model->domain, error) ||
      bytes <= (size_t)staged.nx * (size_t)staged.ny * sizeof(double)) {
    return no_error(error) ? staging_of(model) : NULL;
  }
  double *room = qs_pool_device(pool, bytes, 1);
  if (!room) {
    set_error(error, EXIT_BAD_INPUT, "%s; u_face and v_face need no more",
              model->domain->backend->message);
    qs_backend_recover(model->domain->backend);
  }
  return room;
}

bool get_field_into(Simulation *sim, const char *name, rsbflow_array *array, Error *error) {
  const Model *model = &sim->run.model;
  Named named;
  if (!resolve(&sim->spec, name, &named, error)) {
    return false;
  }
  rsbflow_array layout = layout_of(&sim->spec, named);
  double *values = layout.values = array->values;
  if (values && array->count != layout.count) {
    return set_error(error, EXIT_BAD_INPUT, "'%s' has %zu values, not %zu", name, layout.count,
                     array->count);
  }
  *array = layout;
  if (values && sim->backend.ops->reaches(&sim->backend, values)) {
    fill_in_backend(model, named, values, layout.count);
  } else if (values) {
    QsPool pool = {.backend = &sim->backend};
    double *room = borrow_room(model, &pool, layout.count * sizeof *values, error);
    if (room) {
      fill_in_backend(model, named, room, layout.count);
      download(model->domain, values, room, layout.count * sizeof *values);
    }
    qs_pool_free(&pool);
  }
  return backend_is_well(model->domain, error) && no_error(error);
}

bool get_field(Simulation *sim, const char *name, rsbflow_array *array, Error *error) {
  return get_field_into(sim, name, array, error) && allocate_array(array, *array) &&
         get_field_into(sim, name, array, error);
}

static bool resolve_settable(const Case *spec, const char *name, Named *named, Error *error) {
  const int choice = find_word(name, spec->field_names), field = choice / STATISTICS;
  if (spec->reservoir) {
    return choice == FIELD_SATURATION * STATISTICS || choice == FIELD_PERMEABILITY * STATISTICS
               ? resolve(spec, name, named, error)
               : set_error(
                     error, EXIT_BAD_INPUT,
                     "'%.200s' cannot be set; in a reservoir, saturation and permeability can",
                     name);
  }
  const bool is_state = field == FIELD_VELOCITY || !is_at_cells(field) || field >= FIELD_COUNT;
  if ((choice >= 0 && (choice % STATISTICS != PRESENT || !is_state)) ||
      (resolve(spec, name, named, error) && named->kind == GRID_FACES)) {
    set_error(error, EXIT_BAD_INPUT,
              "'%s' cannot be set; a scalar, velocity, u_face, v_face, forcing_x and forcing_y can",
              name);
    return false;
  }
  return no_error(error);
}

static const char *shape_text(Arena *arena, int rank, const size_t *shape) {
  const char *text = rank > 0 ? arena_printf(arena, "%zu", shape[0]) : "one number";
  for (int d = 1; d < rank && d < 3; d++) {
    text = arena_printf(arena, "%s x %zu", text, shape[d]);
  }
  return rank > 3 ? arena_printf(arena, "%s x ...", text) : text;
}

/* A velocity may leave out its third component, and a forcing may lie at the cells. */
static rsbflow_array other_layout(const Case *spec, Named named) {
  rsbflow_array layout =
      layout_of(spec, named.kind == ADDED_FORCING ? (Named){.field = FIELD_PRESSURE} : named);
  if (layout.rank == 3) {
    layout.shape[2] = 2;
    layout.count = layout.count / 3 * 2;
  }
  return layout;
}

static bool has_layout(const rsbflow_view *view, rsbflow_array layout) {
  return view->rank == layout.rank &&
         memcmp(view->shape, layout.shape, (size_t)layout.rank * sizeof(size_t)) == 0;
}

static bool check_shape(const Case *spec, const char *name, Named named, const rsbflow_view *view,
                        Error *error) {
  const rsbflow_array own = layout_of(spec, named), other = other_layout(spec, named);
  if (!has_layout(view, own) && !has_layout(view, other)) {
    Arena scratch = {0};
    set_error(error, EXIT_BAD_INPUT, "'%s' takes an array of %s%s%s, with a row for each y; not %s",
              name, shape_text(&scratch, own.rank, own.shape),
              own.count != other.count ? " or " : "",
              own.count != other.count ? shape_text(&scratch, other.rank, other.shape) : "",
              shape_text(&scratch, view->rank, view->shape));
    arena_free(&scratch);
  }
  return no_error(error);
}

/* Where the back end finds the view's first value. NULL on failure. */
static const char *bring_within_reach(const Model *model, QsPool *pool, const rsbflow_view *view,
                                      ptrdiff_t size, Error *error) {
  if (model->domain->backend->ops->reaches(model->domain->backend, view->values)) {
    return view->values;
  }
  ptrdiff_t before = 0, bytes = size;
  for (int d = 0; d < view->rank; d++) {
    const ptrdiff_t reach = (ptrdiff_t)(view->shape[d] - 1) * view->strides[d] * size;
    before += reach < 0 ? -reach : 0;
    bytes += reach < 0 ? -reach : reach;
  }
  char *room = (char *)borrow_room(model, pool, (size_t)bytes, error);
  if (room) {
    upload(model->domain, room, (const char *)view->values - before, (size_t)bytes);
  }
  return room ? room + before : NULL;
}

/* Rows that tell of steps, or are on the disk, stay as they are. */
static void renew_first_row(Simulation *sim) {
  RunState *run = &sim->run;
  if (run->model.domain->now.step == 0 && sim->output.rows_written == 0) {
    run->history.count = 0;
    extend_history(&run->history, &run->model);
  }
}

static void take_sources(Simulation *sim, Named named, Strided sources[3], Error *error) {
  Flow *flow = sim->run.model.flow;
  if (named.field == FIELD_V_FACE && named.kind == SNAPSHOT_FIELD) {
    sources[1] = sources[0];
    sources[0].values = NULL;
  }
  if (named.kind == ADDED_FORCING) {
    flow_add_forcing(flow, named.axis, sources, error);
  } else if (!flow ? reservoir_set_field(&sim->run.reservoir, named.field, sources, error)
             : named.field >= FIELD_COUNT
                 ? flow_set_scalar(flow, named.field - FIELD_COUNT, sources, error)
                 : flow_set_velocity(flow, sources, error)) {
    renew_first_row(sim);
  }
  if (error->status != EXIT_BAD_INPUT) {
    note_change_from_outside(sim);
  }
}

bool set_field_from(Simulation *sim, const char *name, const rsbflow_view *view, Error *error) {
  const Model *model = &sim->run.model;
  Named named;
  if (!resolve_settable(&sim->spec, name, &named, error) ||
      !check_shape(&sim->spec, name, named, view, error)) {
    return false;
  }
  QsPool pool = {.backend = &sim->backend};
  const ptrdiff_t size = view->single ? sizeof(float) : sizeof(double);
  const char *values = bring_within_reach(model, &pool, view, size, error);
  Strided sources[3] = {0};
  const int components = view->rank < 3 ? 1 : sim->spec.axisymmetric ? (int)view->shape[2] : 2;
  for (int c = 0; values && c < components; c++) {
    sources[c] = (Strided){values + (c > 0 ? c * view->strides[2] * size : 0),
                           view->single,
                           (int)view->shape[1],
                           (int)view->shape[0],
                           {view->strides[1], view->strides[0]}};
    const SourceRange range = source_range(model->domain, &sources[c]);
    const int64_t at = range.not_finite;
    if (at >= 0) {
      set_error(error, EXIT_BAD_INPUT, "the value of '%s' in row %lld, column %lld is not finite",
                name, (long long)(at / sources[c].nx), (long long)(at % sources[c].nx));
    } else if (c == 2 && !sim->spec.swirls && (range.low != 0 || range.high != 0)) {
      set_error(error, EXIT_BAD_INPUT,
                "this velocity has swirl; for that, set initial.w = 0 in the case");
    }
  }
  if (no_error(error)) {
    take_sources(sim, named, sources, error);
  }
  qs_pool_free(&pool);
  return no_error(error);
}

bool set_field(Simulation *sim, const char *name, const double *values, size_t count,
               Error *error) {
  Named named;
  if (!resolve_settable(&sim->spec, name, &named, error)) {
    return false;
  }
  const rsbflow_array own = layout_of(&sim->spec, named), other = other_layout(&sim->spec, named);
  if (count != own.count && count != other.count) {
    return set_error(error, EXIT_BAD_INPUT, "'%s' takes %zu x %zu%s = %zu values, not %zu", name,
                     own.shape[0], own.shape[1], own.rank > 2 ? " x 3" : "", own.count, count);
  }
  const size_t *shape = count == own.count ? own.shape : other.shape;
  const ptrdiff_t depth = own.rank > 2 ? (ptrdiff_t)shape[2] : 1;
  const rsbflow_view view = {values,
                             false,
                             own.rank,
                             {shape[0], shape[1], shape[2]},
                             {(ptrdiff_t)shape[1] * depth, depth, 1}};
  return set_field_from(sim, name, &view, error);
}
