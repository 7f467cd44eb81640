#include "flow/solids/resistances.h"

/* No wall of given value counts as nearer to a centre than this share of the way to the next. */
#define NEAREST_WALL 1e-3

static double conductivity_on_line(const Materials *materials, int material, int d, double along,
                                   double across) {
  return conductivity_at(materials, material,
                         (double[]){d == 0 ? along : across, d == 0 ? across : along});
}

/* A passage before its resistance is known: as if of its best conductor alone. */
typedef struct {
  Passage passage;
  double equivalent_area;
  double line; /* a position in that conductor; the middle, if it can be */
} Opening;

/* Across axis d at a position, between two cells or within one. A body of given value acts along
 * the lines through the centres alone, so it counts as open (Gibou and others, 2002). */
static Opening opening_at(const Materials *materials, const Cell *const cells[2], int d, double at,
                          bool at_side) {
  const Axis *across = &materials->mesh->axis[1 - d];
  const int row = cells[0]->index[1 - d];
  const double middle = across->centre[row];
  const double most = qs_min(conductivity_in(materials, cells[0], cells[0]->owner),
                             conductivity_in(materials, cells[1], cells[1]->owner));
  Arena scratch = {0};
  const Section section = section_of(&scratch, &materials->outlines, 1 - d, at, across->face[row],
                                     across->face[row + 1]);
  Opening opening = {.line = middle};
  Passage *passage = &opening.passage;
  double best = 0, given = 0, in_solid = 0, moment = 0;
  for (const Stretch *s = section.stretches; s < section.stretches + section.count; s++) {
    const double area = s->to - s->from, centre = (s->from + s->to) / 2;
    const bool owns = s->material == cells[0]->owner || s->material == cells[1]->owner;
    const bool central = s->from <= middle && middle < s->to;
    const double k = qs_min(conductivity_on_line(materials, s->material, d, at, centre),
                            owns && cells[0]->owner == cells[1]->owner ? INFINITY : most);
    given += !at_side && has_given_value(materials, s->material) ? area : 0;
    passage->area += k > 0 ? area : 0;
    passage->conduction += k * area;
    moment += k * area * centre;
    in_solid += s->material == FLUID ? 0 : k * area;
    if (k > best || (k == best && central)) {
      opening.line = central ? middle : centre;
      best = k;
    }
  }
  arena_free(&scratch);
  opening.equivalent_area = (best > 0 ? passage->conduction / best : 0) + given;
  passage->solid_share = best > 0 ? in_solid / passage->conduction : 0;
  const double mean = best > 0 && given == 0 ? moment / passage->conduction : middle;
  passage->girth = girth_at(materials->mesh, d == 0 ? mean : at);
  return opening;
}

/* From a cell's centre along axis d, on a line, by a signed distance. The owner's field is extended
 * from its nearest point to the centre. Not a number if the line misses the owner. */
static double resistance_on(const Materials *materials, const Cell *cell, int d, double line,
                            double distance) {
  const Axis *along = &materials->mesh->axis[d];
  const double centre = along->centre[cell->index[d]], half = along->width[cell->index[d]] / 2;
  const double sign = copysign(1, distance), end = centre + distance, back = centre - sign * half;
  Arena scratch = {0};
  const Section section =
      section_of(&scratch, &materials->outlines, d, line, qs_min(back, end), qs_max(back, end));
  const Stretch *last = &section.stretches[sign > 0 ? section.count - 1 : 0];
  double anchor = NAN, own = 0;
  for (const Stretch *s = section.stretches; s < section.stretches + section.count; s++) {
    const double nearest = qs_min(qs_max(centre, s->from), s->to);
    const bool direct = s == last && !cell->split[d];
    if (s->material == cell->owner && fabs(nearest - centre) <= half &&
        (direct || !(fabs(nearest - centre) >= fabs(anchor - centre)))) {
      anchor = nearest;
      own = conductivity_on_line(materials, s->material, d, (s->from + s->to) / 2, line);
      if (direct) {
        break;
      }
    }
  }
  double resistance = sign * (anchor - centre) / own;
  for (int k = 0; k < section.count && !isnan(anchor); k++) {
    const Stretch *s = &section.stretches[k];
    const double from = qs_max(s->from, qs_min(anchor, end)),
                 to = qs_min(s->to, qs_max(anchor, end));
    if (to > from) {
      resistance += (to - from) /
                    (has_given_value(materials, s->material)
                         ? own
                         : conductivity_on_line(materials, s->material, d, (from + to) / 2, line));
    }
  }
  arena_free(&scratch);
  return resistance;
}

/* Of a unit area. */
static double resistance_of(const Materials *materials, const Cell *cell, int d, double line,
                            double distance) {
  const Axis *along = &materials->mesh->axis[d];
  const double centre = along->centre[cell->index[d]];
  if (!cell->walls && fabs(distance) <= along->width[cell->index[d]] / 2) {
    return fabs(distance) /
           conductivity_on_line(materials, cell->owner, d, centre + distance / 2, line);
  }
  double centroid[2], resistance = resistance_on(materials, cell, d, line, distance);
  centroid_of(materials, cell, cell->owner, centroid);
  if (isnan(resistance)) {
    resistance = resistance_on(materials, cell, d, centroid[1 - d], distance);
  }
  /* With a conductivity that varies, the extension might outweigh the rest. */
  const double direct = fabs(distance) / conductivity_in(materials, cell, cell->owner);
  return isnan(resistance) ? direct : qs_max(resistance, 1e-3 * direct);
}

/* The nearest body of given value on the line from a centre, within a signed distance. */
static Hit given_value_within(const Materials *materials, const Cell *cell, int d,
                              double distance) {
  const Axis *axes = materials->mesh->axis;
  const double centre = axes[d].centre[cell->index[d]];
  Arena scratch = {0};
  const Section section =
      section_of(&scratch, &materials->outlines, d, axes[1 - d].centre[cell->index[1 - d]],
                 qs_min(centre, centre + distance), qs_max(centre, centre + distance));
  Hit hit = {INFINITY, NO_BODY, NO_BODY};
  for (const Stretch *s = section.stretches; s < section.stretches + section.count; s++) {
    const double way = distance > 0 ? s->from - centre : centre - s->to;
    if (has_given_value(materials, s->material) && way < hit.distance) {
      hit = (Hit){way, s->material, NO_BODY};
    }
  }
  arena_free(&scratch);
  return hit;
}

/* A wall may lie on the face itself, so the face is looked at from both sides. */
static Opening opening_between(const Materials *materials, const Cell *const cells[2], int d) {
  const double face = materials->mesh->axis[d].face[cells[1]->index[d]];
  const Opening before = opening_at(materials, cells, d, face - materials->outlines.nudge, false),
                after = opening_at(materials, cells, d, face + materials->outlines.nudge, false);
  Opening opening = before.passage.conduction < after.passage.conduction ? before : after;
  const bool in_solid = holds_solid(materials, cells[0]) && holds_solid(materials, cells[1]);
  opening.passage.solid_share =
      in_solid ? qs_min(before.passage.solid_share, after.passage.solid_share) : 0;
  if (cells[0]->split[d] || cells[1]->split[d]) { /* other lines would find a way round */
    opening.equivalent_area = opening.passage.area;
    opening.line = materials->mesh->axis[1 - d].centre[cells[1]->index[1 - d]];
  }
  return opening;
}

Passage passage_before(const Materials *materials, int i, int j, int d) {
  const Axis *along = &materials->mesh->axis[d], *across = &materials->mesh->axis[1 - d];
  const Cell before = cell_at(materials, i - (d == 0), j - (d == 1)),
             cell = cell_at(materials, i, j);
  if (!before.live || !cell.live) {
    return (Passage){0};
  }
  const int k = cell.index[d], row = cell.index[1 - d];
  const double area = across->width[row];
  Opening opening = {
      {area, 0, cell.owner != FLUID, 0, girth(materials->mesh, d, j)}, area, across->centre[row]};
  if (before.walls || cell.walls) {
    if (given_value_within(materials, &cell, d, -along->gap[k]).body != NO_BODY) {
      return (Passage){0};
    }
    opening = opening_between(materials, (const Cell *[]){&before, &cell}, d);
  }
  opening.passage.conductance =
      opening.equivalent_area /
      (resistance_of(materials, &before, d, opening.line, along->width[k - 1] / 2) +
       resistance_of(materials, &cell, d, opening.line, -along->width[k] / 2));
  return opening.passage;
}

Obstacle obstacle_towards(const Materials *materials, const Cell *cell, int d, int sign) {
  const Axis *along = &materials->mesh->axis[d], *across = &materials->mesh->axis[1 - d];
  const int k = cell->index[d], row = cell->index[1 - d];
  const Cell next =
      cell_at(materials, cell->index[0] + sign * (d == 0), cell->index[1] + sign * (d == 1));
  const double gap = along->gap[k + (sign > 0)];
  const Hit hit = cell->walls || next.walls ? given_value_within(materials, cell, d, sign * gap)
                                            : (Hit){INFINITY, NO_BODY, NO_BODY};
  Obstacle obstacle = {hit.body != NO_BODY || along->width[k + sign] == 0, .body = hit.body};
  if (!obstacle.found) {
    return obstacle;
  }
  const double distance = qs_min(hit.distance, gap);
  obstacle.at[d] = along->centre[k] + sign * distance;
  obstacle.at[1 - d] = across->centre[row];
  const Opening opening =
      opening_at(materials, (const Cell *[]){cell, cell}, d,
                 obstacle.at[d] - sign * materials->outlines.nudge, hit.body == NO_BODY);
  const double least = NEAREST_WALL * gap / conductivity_in(materials, cell, cell->owner);
  const double resistance =
      distance > 0 ? resistance_of(materials, cell, d, opening.line, sign * distance) : 0;
  obstacle.passage = opening.passage;
  if (d == 1) { /* that of a side is its own, and is zero on the axis */
    const double short_of = hit.body == NO_BODY ? 0 : sign * distance / 2;
    obstacle.passage.girth = girth_at(materials->mesh, obstacle.at[1] - short_of);
  }
  obstacle.passage.conductance = opening.equivalent_area / qs_max(resistance, least);
  return obstacle;
}
