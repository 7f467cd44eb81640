#include "io/render/scene.h"

#include <string.h>

static double *read_cells(Arena *arena, const Model *model, int field, Statistic statistic,
                          int component) {
  double *values = arena_array(arena, (size_t)cell_count(model->spec), sizeof *values);
  read_model_field(model, field, statistic, component, values);
  return values;
}

static Shape placed_shape(Arena *arena, const Model *model, int body) {
  const Pose pose = read_pose(&model->flow->bodies, body);
  Shape shape = model->spec->bodies[body].shape;
  const Outline own = deformed_outline(arena, &model->spec->bodies[body], model->domain->now.time);
  Vertex *vertices = arena_array(arena, (size_t)own.count, sizeof *vertices);
  for (int k = 0; k < own.count; k++) {
    const Vertex *from = &own.vertices[k];
    vertices[k] = (Vertex){{placed(&pose, from->at, 0), placed(&pose, from->at, 1)}, from->next};
  }
  shape.outline = (Outline){.count = own.count, .vertices = vertices};
  return shape;
}

Scene capture_scene(Arena *arena, const PictureChoice *choice, const Model *model) {
  const Case *spec = model->spec;
  Scene scene = {choice, model->domain->now.time, .body_count = spec->body_count};
  for (int d = 0; d < 2; d++) {
    const Axis *axis = &model->domain->mesh.axis[d];
    const size_t size = (size_t)axis->cells * sizeof(double);
    scene.cells.counts[d] = axis->cells;
    scene.cells.at[d] = memcpy(arena_array(arena, size, 1), axis->centre, size);
    scene.period[d] = spec->grid[d].periodic ? axis_length(&spec->grid[d]) : 0;
  }
  scene.cells.values =
      read_cells(arena, model, choice->field, choice->statistic, choice->component);
  if (choice->magnitude) {
    scene.second = read_cells(arena, model, choice->field, choice->statistic, 1);
  }
  if (choice->magnitude && spec->swirls) {
    const double *swirl = read_cells(arena, model, choice->field, choice->statistic, 2);
    for (int64_t k = 0; k < cell_count(spec); k++) {
      scene.cells.values[k] = hypot(scene.cells.values[k], swirl[k]);
    }
  }
  if (spec->body_count > 0 && choice->field != FIELD_SOLID) {
    scene.solid = read_cells(arena, model, FIELD_SOLID, PRESENT, 0);
  }
  if (!spec->reservoir && choice->field >= FIELD_COUNT &&
      spec->scalars[choice->field - FIELD_COUNT].solids) {
    scene.scalar = &spec->scalars[choice->field - FIELD_COUNT];
    read_empty_cells(&model->flow->scalars, choice->field - FIELD_COUNT, scene.solid);
  }
  if (choice->streamlines.count > 0) {
    scene.stream = read_cells(arena, model, FIELD_STREAM_FUNCTION, streamline_statistic(choice), 0);
  }
  scene.bodies = arena_array(arena, (size_t)spec->body_count, sizeof(Shape));
  for (int b = 0; b < spec->body_count; b++) {
    scene.bodies[b] = placed_shape(arena, model, b);
  }
  scene.well_count = spec->reservoir ? spec->reservoir->well_count : 0;
  scene.wells = spec->reservoir ? spec->reservoir->wells : NULL;
  return scene;
}
