#include "io/tables/profiles.h"

#include "flow/diagnostics/surface.h"
#include "io/tables/csv.h"
#include "reservoir/record.h"

#include <string.h>

enum { FLOW_COLUMNS = 5 };

typedef struct {
  const char *header;
  int count, columns;
  double *values;
} Profile;

static void write_rows(FILE *file, const void *subject) {
  const Profile *profile = subject;
  fprintf(file, "%s\n", profile->header);
  write_csv_rows(file, profile->values, (size_t)profile->count, profile->columns);
}

static Profile create_profile(Arena *arena, const Case *spec, bool on_surface, int count) {
  Profile profile = {on_surface ? "s,x,y,p,shear" : "x,y,u,v,p", count,
                     FLOW_COLUMNS + (1 + on_surface) * spec->scalar_count, NULL};
  for (int k = 0; k < spec->scalar_count; k++) {
    const char *name = spec->scalars[k].name;
    profile.header =
        on_surface ? arena_printf(arena, "%s,%s,%s.diffusive_flux", profile.header, name, name)
                   : arena_printf(arena, "%s,%s", profile.header, name);
  }
  if (spec->axisymmetric && !on_surface) {
    profile.header = arena_printf(arena, "%s,w", profile.header);
    profile.columns++;
  }
  profile.values = arena_array(arena, (size_t)count, (size_t)profile.columns * sizeof(double));
  return profile;
}

static double point_of(const Line *line, int k, int axis) {
  return k == line->points - 1
             ? line->to[axis]
             : line->from[axis] + (line->to[axis] - line->from[axis]) * k / (line->points - 1);
}

static void write_reservoir_line(Folder *folder, const Reservoir *reservoir, const Line *line,
                                 Error *error) {
  Arena scratch = {0};
  const size_t count = (size_t)line->points, width = 2 + VALUES_A_SAMPLE;
  double *points = arena_array(&scratch, count, 2 * sizeof *points),
         *values = arena_array(&scratch, count, VALUES_A_SAMPLE * sizeof *values);
  const Profile profile = {"x,y,u,v,p,saturation", line->points, (int)width,
                           arena_array(&scratch, count, width * sizeof(double))};
  for (int k = 0; k < 2 * line->points; k++) {
    points[k] = point_of(line, k / 2, k % 2);
  }
  sample_reservoir_at(reservoir, points, line->points, values);
  for (size_t k = 0; k < count; k++) {
    memcpy(profile.values + k * width, points + 2 * k, 2 * sizeof *points);
    memcpy(profile.values + k * width + 2, values + VALUES_A_SAMPLE * k,
           VALUES_A_SAMPLE * sizeof *values);
  }
  folder_write(folder, arena_printf(&scratch, "line_%s.csv", line->name), write_rows, &profile,
               error);
  arena_free(&scratch);
}

static void write_line(Folder *folder, Flow *flow, const Line *line, Error *error) {
  Arena scratch = {0};
  const size_t count = (size_t)line->points;
  const int width = values_a_point(flow->spec);
  SamplePoint *points = arena_array(&scratch, count, sizeof *points);
  double *values = arena_array(&scratch, count, (size_t)width * sizeof *values);
  const Profile profile = create_profile(&scratch, flow->spec, false, line->points);
  for (int k = 0; k < line->points; k++) {
    for (int d = 0; d < 2; d++) {
      points[k].at[d] = points[k].side[d] = point_of(line, k, d);
    }
  }
  read_samples(&flow->diagnostics, points, line->points, values);
  double *next = profile.values;
  for (int k = 0; k < line->points; k++, values += width) {
    *next++ = points[k].at[0];
    *next++ = points[k].at[1];
    for (int c = 0; c < width; c += c + 1 == IN_BODY ? 2 : 1) {
      *next++ = values[c];
    }
  }
  folder_write(folder, arena_printf(&scratch, "line_%s.csv", line->name), write_rows, &profile,
               error);
  arena_free(&scratch);
}

enum { AVERAGE_COLUMNS = 4 };

/* The oscillatory shear index is that of He and Ku (1996): 0 for a stress of one sign, and 1/2 for
 * one whose mean is zero. */
static void put_averages(double *row, const WallSums *sums) {
  row[0] = sums->pressure / sums->time;
  row[1] = sums->shear / sums->time;
  row[2] = sums->shear_magnitude / sums->time;
  row[3] = sums->shear_magnitude > 0
               ? qs_max(0.5 * (1 - fabs(sums->shear) / sums->shear_magnitude), 0)
               : 0;
}

/* Of a side, or else of a body. Frees the surface. */
static void write_surface(Folder *folder, const Flow *flow, const char *name, int side, int body,
                          Surface surface, Error *error) {
  const WallSums *sums = read_wall_sums(&flow->monitors, &surface.arena, side, body);
  Profile profile = create_profile(&surface.arena, flow->spec, true, surface.count);
  const int present = profile.columns;
  if (sums) {
    profile.header = arena_printf(&surface.arena, "%s,p_mean,shear_mean,shear_magnitude_mean,osi",
                                  profile.header);
    profile.columns += AVERAGE_COLUMNS;
    profile.values = arena_array(&surface.arena, (size_t)surface.count,
                                 (size_t)profile.columns * sizeof(double));
  }
  for (int k = 0; k < surface.count; k++) {
    const SurfacePoint *point = &surface.points[k];
    const double flow_values[] = {point->wall.s, point->wall.at[0], point->wall.at[1],
                                  point->pressure, point->shear};
    double *row = profile.values + (ptrdiff_t)k * profile.columns;
    for (int column = 0; column < present; column++) {
      row[column] =
          column < FLOW_COLUMNS ? flow_values[column] : point->scalars[column - FLOW_COLUMNS];
    }
    if (sums) {
      put_averages(row + present,
                   sums[point->index].time > 0
                       ? &sums[point->index]
                       : &(WallSums){.time = 1, point->pressure, point->shear, fabs(point->shear)});
    }
  }
  folder_write(folder, arena_printf(&surface.arena, "surface_%s.csv", name), write_rows, &profile,
               error);
  arena_free(&surface.arena);
}

static bool write_flow_profiles(Folder *folder, Flow *flow, Error *error) {
  const Case *spec = flow->spec;
  for (int k = 0; k < spec->line_count; k++) {
    write_line(folder, flow, &spec->lines[k], error);
  }
  for (int k = 0; k < spec->body_count; k++) {
    write_surface(folder, flow, spec->bodies[k].name, -1, k, body_surface(&flow->diagnostics, k),
                  error);
  }
  const Part *end = spec->parts + spec->part_count, *first_wall = NULL;
  for (const Part *part = spec->parts; part < end; part++) {
    first_wall = !first_wall && part->type == WALL ? part : first_wall;
    if (part->type == WALL && part->name) {
      write_surface(folder, flow, part->name, (int)part->side, -1,
                    wall_surface(&flow->diagnostics, part, part + 1), error);
    }
    if (first_wall && (part + 1 == end || part[1].side != part->side)) {
      write_surface(folder, flow, side_names[part->side], (int)part->side, -1,
                    wall_surface(&flow->diagnostics, first_wall, part + 1), error);
      first_wall = NULL;
    }
  }
  return no_error(error);
}

bool write_profiles(Folder *folder, const Model *model, Error *error) {
  for (int k = 0; model->reservoir && k < model->spec->line_count; k++) {
    write_reservoir_line(folder, model->reservoir, &model->spec->lines[k], error);
  }
  return model->flow ? write_flow_profiles(folder, model->flow, error) : no_error(error);
}
