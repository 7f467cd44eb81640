/* From the case's bodies to what the kernels know of them. */
#include "flow/bodies/bodies.h"

#include "flow/bodies/wall.h"

#include <string.h>

int force_columns(const Body *body) {
  return body->reference_length > 0 ? 2 * FORCE_PARTS : FORCE_PARTS;
}

void cells_spanned(const Case *spec, const Body *body, double cells[2]) {
  const Box box = bounding_box(&body->shape.outline);
  for (int d = 0; d < 2; d++) {
    const GridAxis *axis = &spec->grid[d];
    const double middle = body->shape.centre[d] + (box.low[d] + box.high[d]) / 2 +
                          evaluate(&body->motion[d].program, 0, 0, 0);
    const int k = interval_of(axis->faces, 0, axis->cells - 1, middle);
    cells[d] = (box.high[d] - box.low[d]) / (axis->faces[k + 1] - axis->faces[k]);
  }
}

static void upload_programs(QsPool *pool, const Domain *domain, const Body *body,
                            BodyModel *model) {
  model->spin = upload_program(pool, domain, &body->spin);
  model->swirl = upload_program(pool, domain, &body->swirl);
  for (int k = 0; k < 3; k++) {
    model->motion[k] = upload_program(pool, domain, &body->motion[k]);
  }
  for (int k = 0; k < 2; k++) {
    model->deform[k] = upload_program(pool, domain, &body->deform[k]);
    model->surface[k] = upload_program(pool, domain, &body->surface[k]);
  }
}

static BodyModel body_model(const Case *spec, const Body *body) {
  const Outline *outline = &body->shape.outline;
  const Box box = bounding_box(outline);
  return (BodyModel){.centre = {body->shape.centre[0], body->shape.centre[1]},
                     .middle = {(box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2},
                     .reach = outline_reach(outline),
                     .radius = hypot(box.high[0] - box.low[0], box.high[1] - box.low[1]) / 2,
                     .place = -1,
                     .speed = body->reference_speed,
                     .length = body->reference_length,
                     .area = reference_area(spec, body),
                     .invert = body->shape.invert,
                     .round = body->shape.round,
                     .moves = body->moves,
                     .deforms = body->deforms,
                     .has_surface = body->has_surface};
}

double cell_size_at(const Case *spec, const Body *body) {
  const Box box = bounding_box(&body->shape.outline);
  double cells[2];
  cells_spanned(spec, body, cells);
  return sqrt((box.high[0] - box.low[0]) / cells[0] * (box.high[1] - box.low[1]) / cells[1]);
}

static void list_segments(Domain *domain, BodyModel *models, EmbeddedBoundary *host) {
  const Case *spec = domain->spec;
  size_t total = 0;
  for (int b = 0; b < spec->body_count; b++) {
    total += (size_t)spec->bodies[b].shape.outline.count;
  }
  host->segments = arena_array(&domain->arena, total, sizeof(Segment));
  for (int b = 0; b < spec->body_count; b++) {
    const Outline *outline = &spec->bodies[b].shape.outline;
    models[b].first_segment = host->segment_count;
    for (int k = 0; k < outline->count; k++) {
      const double *from = outline->vertices[k].at,
                   *to = outline->vertices[outline->vertices[k].next].at;
      host->segments[host->segment_count++] = (Segment){{from[0], from[1]}, {to[0], to[1]}, b};
    }
    models[b].end_segment = host->segment_count;
    host->rest_segments = models[b].deforms ? host->segments : host->rest_segments;
  }
}

void analyse_bodies(Bodies *bodies) {
  Domain *domain = bodies->domain;
  const Case *spec = domain->spec;
  EmbeddedBoundary *host = &bodies->host;
  BodyModel *models = arena_array(&domain->arena, (size_t)spec->body_count, sizeof *models);
  int *inverted = arena_array(&domain->arena, (size_t)spec->body_count, sizeof *inverted);
  WallList walls = {.arena = &domain->arena};
  *host = (EmbeddedBoundary){
      .body_count = spec->body_count, .all_rigid = true, .models = models, .inverted = inverted};
  for (int b = 0; b < spec->body_count; b++) {
    domain->fields.mesh.cuts.has_sources |= has_velocity(&spec->bodies[b]);
  }
  for (int b = 0; b < spec->body_count; b++) {
    const Body *body = &spec->bodies[b];
    bodies->vary |=
        body->moves || (body->spin.uses | body->surface[0].uses | body->surface[1].uses) & USES_T;
    models[b] = body_model(spec, body);
    upload_programs(&domain->host_pool, domain, body, &models[b]);
    if (have_velocity(bodies)) {
      add_wall_of(&walls, spec, b, cell_size_at(spec, body), &models[b]);
    }
    host->all_rigid &= is_rigid(&models[b]);
    inverted[host->inverted_count] = b;
    host->inverted_count += models[b].invert;
  }
  host->vertices = walls.vertices;
  host->vertex_count = (int)walls.count;
  list_segments(domain, models, host);
}

/* A body that deforms may be anywhere. */
static const RunBounds *upload_runs(QsPool *pool, Arena *scratch, const EmbeddedBoundary *host) {
  const size_t count = (size_t)host->segment_count,
               run_count = (count + SEGMENT_RUN - 1) / SEGMENT_RUN;
  RunBounds *runs = arena_array(scratch, run_count, sizeof *runs);
  for (size_t k = 0; k < count; k++) {
    const double *a = host->segments[k].from, *b = host->segments[k].to;
    const double slack = host->models[host->segments[k].body].deforms ? INFINITY : 0;
    const RunBounds so_far =
        k % SEGMENT_RUN > 0 ? runs[k / SEGMENT_RUN] : (RunBounds){a[1], a[1], a[0]};
    runs[k / SEGMENT_RUN] = (RunBounds){qs_min(qs_min(a[1], b[1]) - slack, so_far.bottom),
                                        qs_max(qs_max(a[1], b[1]) + slack, so_far.top),
                                        qs_max(qs_max(a[0], b[0]) + slack, so_far.right)};
  }
  return qs_pool_upload(pool, runs, run_count, sizeof *runs);
}

#define UPLOAD(array, count) qs_pool_upload(pool, array, (size_t)(count), sizeof *(array))

void upload_models(Bodies *bodies) {
  const Case *spec = bodies->domain->spec;
  const EmbeddedBoundary *host = &bodies->host;
  EmbeddedBoundary *embedded = &bodies->embedded;
  QsPool *pool = &bodies->domain->pool;
  Arena scratch = {0};
  BodyModel *models = arena_array(&scratch, (size_t)spec->body_count, sizeof *models);
  for (int b = 0; b < spec->body_count; b++) {
    models[b] = host->models[b];
    upload_programs(pool, bodies->domain, &spec->bodies[b], &models[b]);
  }
  embedded->body_count = host->body_count;
  embedded->segment_count = host->segment_count;
  embedded->vertex_count = host->vertex_count;
  embedded->inverted_count = host->inverted_count;
  embedded->idle_dt = bodies->domain->control.idle_dt;
  embedded->all_rigid = host->all_rigid;
  embedded->max_start_speed = spec->initial.on_same_faces ? 2 * spec->initial.known_speed : 0;
  embedded->models = UPLOAD(models, host->body_count);
  embedded->inverted = UPLOAD(host->inverted, host->inverted_count);
  embedded->segments = UPLOAD(host->segments, host->segment_count);
  embedded->rest_segments =
      host->rest_segments ? UPLOAD(host->segments, host->segment_count) : NULL;
  embedded->vertices = UPLOAD(host->vertices, host->vertex_count);
  embedded->runs = upload_runs(pool, &scratch, host);
  arena_free(&scratch);
}

void check_motions(const Bodies *bodies, const Inspection *how) {
  const Case *spec = bodies->domain->spec;
  for (const Body *body = spec->bodies; body < spec->bodies + spec->body_count; body++) {
    for (int k = 0; k <= 3; k++) {
      inspect(how, k < 3 ? &body->motion[k] : &body->spin,
              (Points){body->shape.centre, body->shape.centre + 1, 1, 1});
    }
    const Outline *outline = &body->shape.outline;
    for (int k = 0; (body->deforms || body->has_surface) && k < outline->count;
         k += 1 + outline->count / 256) {
      const double at[2] = {body->shape.centre[0] + outline->vertices[k].at[0],
                            body->shape.centre[1] + outline->vertices[k].at[1]};
      for (int part = 0; part < (body->moves ? 2 : 4); part++) {
        inspect(how, part < 2 ? &body->deform[part] : &body->surface[part - 2],
                (Points){at, at + 1, 1, 1});
      }
    }
  }
}

void add_force_columns(Bodies *bodies) {
  static const char *const names[] = {"fx", "fy", "torque", "cd", "cl", "cm"};
  const Case *spec = bodies->domain->spec;
  bodies->first_column = bodies->domain->history.columns;
  for (const Body *body = spec->bodies; body < spec->bodies + spec->body_count; body++) {
    bodies->host.models[body - spec->bodies].column = bodies->domain->history.columns;
    for (int k = 0; k < force_columns(body); k++) {
      add_column(bodies->domain, body->name, names[k]);
    }
  }
}

/* A probe that shares a body's name keeps its columns' names. */
void add_motion_columns(Bodies *bodies) {
  static const char *const names[MOTION_COLUMNS] = {"x", "y",     "angle_degrees", "u",
                                                    "v", "omega", "power"};
  Domain *domain = bodies->domain;
  const Case *spec = domain->spec;
  bodies->first_motion_column = domain->history.columns;
  for (int b = 0; b < spec->body_count; b++) {
    const char *name = spec->bodies[b].name;
    bool shared = false;
    for (int k = 0; k < spec->probe_count && spec->bodies[b].moves; k++) {
      shared = shared || strcmp(spec->probes[k].name, name) == 0;
    }
    bodies->host.models[b].motion_column = domain->history.columns;
    for (int k = 0; k < MOTION_COLUMNS && spec->bodies[b].moves; k++) {
      bool taken = shared && (k == COLUMN_VELOCITY || k == COLUMN_VELOCITY + 1);
      for (int s = 0; shared && s < spec->scalar_count; s++) {
        taken = taken || strcmp(spec->scalars[s].name, names[k]) == 0;
      }
      add_column(domain, name,
                 taken ? arena_printf(&domain->arena, "body_%s", names[k]) : names[k]);
    }
    if (shared) {
      add_warning(&domain->warnings,
                  "a probe and a body are both called %s; the columns %s.u and %s.v are the "
                  "probe's, and the body's are %s.body_u and %s.body_v",
                  name, name, name, name, name);
    }
  }
}
