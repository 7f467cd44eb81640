#include "flow/layout.h"

enum { ROW_ALIGNMENT = 32 };

bool side_gives_pressure(const Case *spec, int side) {
  for (int k = 0; k < spec->part_count; k++) {
    if ((int)spec->parts[k].side == side && gives_pressure(spec->parts[k].type)) {
      return true;
    }
  }
  return false;
}

bool is_unbroken(const Case *spec) {
  return spec->body_count + spec->zone_count == 0;
}

static double width_of(const GridAxis *grid, int k) {
  const int cell = qs_wrap(k, grid->cells);
  return cell == k || grid->periodic ? grid->faces[cell + 1] - grid->faces[cell] : 0;
}

/* Uploads a table that starts at index -1. */
static const double *upload_from_ghost(QsPool *pool, const double *table, int cells) {
  const double *copy = qs_pool_upload(pool, table - 1, (size_t)cells + 2, sizeof *table);
  return copy ? copy + 1 : NULL;
}

static Pulls upload_pulls(QsPool *pool, float *const tables[3], int count) {
  return (Pulls){qs_pool_upload(pool, tables[0], (size_t)count, sizeof(float)),
                 qs_pool_upload(pool, tables[1], (size_t)count, sizeof(float)),
                 qs_pool_upload(pool, tables[2], (size_t)count, sizeof(float))};
}

/* Returns the largest sum of a node's pulls towards other nodes on this axis. */
static double lay_out_axis(QsPool *pool, const GridAxis *grid, double unit, Axis *axis) {
  Arena scratch = {0};
  const int n = grid->cells;
  enum { CENTRE, WIDTH, PER_WIDTH, GAP, PER_GAP, TABLES };
  double *table[TABLES];
  for (int t = 0; t < TABLES; t++) {
    table[t] = (double *)arena_array(&scratch, (size_t)n + 2, sizeof(double)) + 1;
  }
  for (int k = -1; k <= n; k++) {
    const double width = width_of(grid, k);
    table[WIDTH][k] = width;
    table[PER_WIDTH][k] = width > 0 ? 1 / width : 0;
    table[CENTRE][k] = k < 0 ? grid->faces[0] - width / 2 : grid->faces[k] + width / 2;
    table[GAP][k] = k < 0 ? 0 : (table[WIDTH][k - 1] + width) / 2;
    table[PER_GAP][k] = k < 0 ? 0 : 1 / table[GAP][k];
  }
  enum { LOW, HIGH, REACH, PULL_TABLES };
  float *face[PULL_TABLES], *centre[PULL_TABLES];
  for (int t = 0; t < PULL_TABLES; t++) {
    face[t] = arena_array(&scratch, (size_t)n + 1, sizeof(float));
    centre[t] = arena_array(&scratch, (size_t)n + 1, sizeof(float));
  }
  double strongest = 0;
  for (int k = 0; k <= n; k++) {
    const double at_face = unit * table[PER_GAP][k], at_centre = unit * table[PER_WIDTH][k];
    face[LOW][k] = (float)(at_face * unit * table[PER_WIDTH][k - 1]);
    face[HIGH][k] = (float)(at_face * at_centre);
    face[REACH][k] = (float)at_face;
    centre[LOW][k] = face[HIGH][k];
    centre[HIGH][k] = k < n ? (float)(at_centre * unit * table[PER_GAP][k + 1]) : 0;
    centre[REACH][k] = (float)at_centre;
    const float inner = (table[WIDTH][k - 1] > 0 ? centre[LOW][k] : 0) +
                        (k < n && table[WIDTH][k + 1] > 0 ? centre[HIGH][k] : 0);
    strongest = qs_max(strongest, qs_max(face[LOW][k] + face[HIGH][k], inner));
  }
  *axis = (Axis){.cells = n,
                 .periodic = grid->periodic,
                 .face = qs_pool_upload(pool, grid->faces, (size_t)n + 1, sizeof(double)),
                 .centre = upload_from_ghost(pool, table[CENTRE], n),
                 .width = upload_from_ghost(pool, table[WIDTH], n),
                 .per_width = upload_from_ghost(pool, table[PER_WIDTH], n),
                 .gap = upload_from_ghost(pool, table[GAP], n),
                 .per_gap = upload_from_ghost(pool, table[PER_GAP], n),
                 .at_face = upload_pulls(pool, face, n + 1),
                 .at_centre = upload_pulls(pool, centre, n + 1)};
  arena_free(&scratch);
  return strongest;
}

static Edge lay_out_edge(QsPool *pool, const Case *spec, Side side) {
  Arena scratch = {0};
  const GridAxis *along = &spec->grid[1 - side / 2];
  const size_t nodes = (size_t)along->cells + 1;
  uint8_t *type = arena_array(&scratch, nodes, 1), *held = arena_array(&scratch, nodes, 1);
  int *owner = arena_array(&scratch, nodes, sizeof *owner);
  for (int p = 0; p < spec->part_count; p++) {
    const Part *part = &spec->parts[p];
    for (int k = part->first; part->side == side && k < part->last; k++) {
      type[k] = (uint8_t)part->type;
      owner[k] = p;
      held[k] |= gives_tangent(part->type);
      held[k + 1] |= gives_tangent(part->type);
    }
  }
  if (along->periodic) {
    held[0] = held[along->cells] = held[0] | held[along->cells];
  }
  const Edge edge = {.type = qs_pool_upload(pool, type, nodes, 1),
                     .part = qs_pool_upload(pool, owner, nodes, sizeof *owner),
                     .held = qs_pool_upload(pool, held, nodes, 1),
                     .normal = qs_pool_device(pool, nodes, sizeof(double)),
                     .pressure = qs_pool_device(pool, nodes, sizeof(double)),
                     .tangent = qs_pool_device(pool, nodes, sizeof(double))};
  arena_free(&scratch);
  return edge;
}

Program upload_program(QsPool *pool, const Case *spec, const Formula *formula) {
  Program program = formula->program;
  bool uses_table = false;
  for (int k = 0; k < program.length; k++) {
    uses_table = uses_table || program.code[k].operation == OP_TABLE;
  }
  if (program.length > 0) {
    program.code = qs_pool_upload(pool, program.code, (size_t)program.length, sizeof(Instruction));
  }
  program.table_rows = uses_table ? qs_pool_upload(pool, spec->scope.rows,
                                                   (size_t)spec->scope.row_count, sizeof(TableRow))
                                  : NULL;
  return program;
}

static const PartValues *upload_parts(QsPool *pool, const Case *spec) {
  Arena scratch = {0};
  PartValues *values = arena_array(&scratch, (size_t)spec->part_count, sizeof *values);
  for (int k = 0; k < spec->part_count; k++) {
    const Part *part = &spec->parts[k];
    values[k] = (PartValues){{upload_program(pool, spec, &part->velocity[0]),
                              upload_program(pool, spec, &part->velocity[1])},
                             upload_program(pool, spec, &part->pressure)};
  }
  const PartValues *copy = qs_pool_upload(pool, values, (size_t)spec->part_count, sizeof *values);
  arena_free(&scratch);
  return copy;
}

static void choose_datum(const Case *spec, Rules *rules) {
  rules->closed = true;
  for (int k = 0; k < spec->part_count && rules->closed; k++) {
    const Part *part = &spec->parts[k];
    if (gives_pressure(part->type)) {
      const int d = (int)part->side / 2;
      const double *faces = spec->grid[1 - d].faces + part->first;
      double at[2];
      at[d] = spec->grid[d].faces[part->side & 1 ? spec->grid[d].cells : 0];
      at[1 - d] = faces[0] + (faces[1] - faces[0]) / 2;
      rules->closed = false;
      rules->datum_side = (int)part->side;
      rules->datum_face = part->first;
      rules->pressure_datum = evaluate(&part->pressure.program, at[0], at[1], 0);
    }
  }
}

static Rules rules_of(const Case *spec) {
  enum { FEWEST_STEPS = 100 };
  const double lx = axis_length(&spec->grid[0]), ly = axis_length(&spec->grid[1]);
  const bool across_x = side_gives_pressure(spec, LEFT) && side_gives_pressure(spec, RIGHT);
  const bool across_y = side_gives_pressure(spec, BOTTOM) && side_gives_pressure(spec, TOP);
  Rules rules = {.viscosity = spec->viscosity,
                 .density = spec->density,
                 .length = qs_min(lx, ly),
                 .smallest_width =
                     qs_min(smallest_width(&spec->grid[0]), smallest_width(&spec->grid[1])),
                 .area = lx * ly,
                 .pressure_span = across_x == across_y ? qs_min(lx, ly)
                                  : across_x           ? lx
                                                       : ly,
                 .cfl = spec->time.cfl,
                 .fixed_dt = spec->time.dt,
                 .max_dt = qs_min(spec->time.max_dt, spec->time.end / FEWEST_STEPS),
                 .largest_imbalance = spec->body_count > 0 ? 0.05 : 1,
                 .least_porosity = 1,
                 .least_damping = spec->viscosity * M_PI * M_PI / qs_max(lx * lx, ly * ly),
                 .porous = spec->zone_count > 0,
                 .average_from = spec->output.average_from,
                 .average_from_step = spec->output.average_from_step,
                 .tolerance = spec->solver.tolerance,
                 .max_iterations = spec->solver.max_iterations};
  /* While nothing moves, any step is exact. */
  rules.idle_dt = rules.fixed_dt > 0       ? rules.fixed_dt
                  : isfinite(rules.max_dt) ? rules.max_dt
                  : rules.viscosity > 0
                      ? rules.smallest_width * rules.smallest_width / rules.viscosity
                      : 1;
  for (int b = 0; b < spec->body_count; b++) {
    rules.bodies_move |= spec->bodies[b].moves;
  }
  choose_datum(spec, &rules);
  return rules;
}

bool is_buoyant(const Case *spec, int axis) {
  bool buoyant = false;
  for (int k = 0; k < spec->scalar_count; k++) {
    buoyant = buoyant || spec->scalars[k].buoyancy[axis] != 0;
  }
  return buoyant;
}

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

static BodyModel body_model(QsPool *pool, const Case *spec, const Body *body) {
  const Outline *outline = &body->shape.outline;
  const Box box = bounding_box(outline);
  BodyModel model = {.spin = upload_program(pool, spec, &body->spin),
                     .centre = {body->shape.centre[0], body->shape.centre[1]},
                     .middle = {(box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2},
                     .speed = body->reference_speed,
                     .length = body->reference_length,
                     .invert = body->shape.invert};
  for (int k = 0; k < 3; k++) {
    model.motion[k] = upload_program(pool, spec, &body->motion[k]);
  }
  for (int k = 0; k < outline->count; k++) {
    model.reach =
        qs_max(hypot(outline->vertices[k].at[0], outline->vertices[k].at[1]), model.reach);
  }
  return model;
}

static void lay_out_bodies(QsPool *pool, const Case *spec, Walls *walls) {
  Arena scratch = {0};
  size_t total = 0;
  for (int b = 0; b < spec->body_count; b++) {
    total += (size_t)spec->bodies[b].shape.outline.count;
  }
  BodyModel *models = arena_array(&scratch, (size_t)spec->body_count, sizeof *models);
  int *inverted = arena_array(&scratch, (size_t)spec->body_count, sizeof *inverted);
  Segment *segments = arena_array(&scratch, total, sizeof *segments);
  for (int b = 0, column = 0; b < spec->body_count; column += force_columns(&spec->bodies[b++])) {
    const Outline *outline = &spec->bodies[b].shape.outline;
    models[b] = body_model(pool, spec, &spec->bodies[b]);
    models[b].column = column;
    models[b].first_segment = walls->segment_count;
    for (int k = 0; k < outline->count; k++) {
      const double *from = outline->vertices[k].at,
                   *to = outline->vertices[outline->vertices[k].next].at;
      segments[walls->segment_count++] = (Segment){{from[0], from[1]}, {to[0], to[1]}, b};
    }
    models[b].end_segment = walls->segment_count;
    inverted[walls->inverted_count] = b;
    walls->inverted_count += models[b].invert;
  }
  walls->body_count = spec->body_count;
  walls->models = qs_pool_upload(pool, models, (size_t)spec->body_count, sizeof *models);
  walls->inverted = qs_pool_upload(pool, inverted, (size_t)walls->inverted_count, sizeof *inverted);
  walls->segments = qs_pool_upload(pool, segments, total, sizeof *segments);
  arena_free(&scratch);
}

void lay_out(QsPool *pool, const Case *spec, Fields *fields) {
  Mesh *mesh = &fields->mesh;
  fields->rules = rules_of(spec);
  for (int d = 0; d < 2; d++) {
    fields->rules.strongest_pull +=
        lay_out_axis(pool, &spec->grid[d], fields->rules.smallest_width, &mesh->axis[d]);
    fields->rules.weakest_pull +=
        2 * pow(fields->rules.smallest_width / largest_width(&spec->grid[d]), 2);
    fields->forcing[d].program = upload_program(pool, spec, &spec->forcing[d]);
  }
  /* A row's left ghost lies in the padding of the row below. */
  const int row = spec->grid[0].cells + 3, alignment = row < 256 ? 4 : ROW_ALIGNMENT;
  mesh->pitch = (row + alignment - 1) / alignment * alignment;
  mesh->origin = mesh->pitch + ROW_ALIGNMENT;
  mesh->size = mesh->origin + (spec->grid[1].cells + 2) * mesh->pitch;
  for (Side side = LEFT; side < SIDES; side++) {
    fields->edges[side] = lay_out_edge(pool, spec, side);
  }
  fields->parts = upload_parts(pool, spec);
  fields->part_count = spec->part_count;
  lay_out_bodies(pool, spec, &fields->walls);
  /* A node in a cut face can be nearer to its neighbour than any other. */
  fields->rules.strongest_pull *= spec->body_count > 0 ? 1.25 : 1;
}
