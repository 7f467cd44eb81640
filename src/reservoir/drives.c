#include "reservoir/drives.h"

static void add_faces(Drives *drives, const Mesh *mesh, const Part *part,
                      const Variation *variation) {
  const int axis = (int)part->side / 2, end = (int)part->side % 2;
  const Differentiable expression = vary(variation, &part->pressure);
  for (int k = part->first; k < part->last; k++) {
    int cell[2] = {k, k};
    cell[axis] = end ? mesh->axis[axis].cells - 1 : 0;
    GivenValue *source = &drives->items[drives->count];
    *source = (GivenValue){&part->pressure, expression, .part = part};
    source->at[axis] = mesh->axis[axis].face[cell[axis] + end];
    source->at[1 - axis] = mesh->axis[1 - axis].centre[k];
    const int at = place(mesh, cell[0], cell[1]);
    drives->connections[drives->count++] =
        (Connection){at, at + (2 * end - 1) * stride_of(mesh, axis), axis, false};
  }
}

Drives list_drives(const Domain *domain, const Variation *variation) {
  const Case *spec = domain->spec;
  const ReservoirCase *reservoir = spec->reservoir;
  const size_t room = (size_t)reservoir->well_count +
                      2 * ((size_t)spec->grid[0].cells + (size_t)spec->grid[1].cells);
  Drives drives = {.items = arena_array(variation->arena, room, sizeof(GivenValue)),
                   .connections = arena_array(variation->arena, room, sizeof(Connection)),
                   .values = arena_array(variation->arena, room, sizeof(Dual))};
  for (const Well *well = reservoir->wells; well < reservoir->wells + reservoir->well_count;
       well++) {
    drives.items[drives.count] =
        (GivenValue){&well->given, .expression = vary(variation, &well->given)};
    drives.connections[drives.count++] =
        (Connection){place(&domain->mesh, well->cell[0], well->cell[1]), .by_rate = well->by_rate};
  }
  for (const Part *part = spec->parts; part < spec->parts + spec->part_count; part++) {
    if (part->type == PRESSURE) {
      add_faces(&drives, &domain->mesh, part, variation);
    }
  }
  for (int k = 0; k < drives.count; k++) {
    drives.vary = drives.vary || drives.items[k].formula->uses & USES_T;
    drives.grounded = drives.grounded || !drives.connections[k].by_rate;
  }
  return drives;
}

typedef struct {
  const GivenValue *source;
  double tolerance; /* on a panel's integral */
  int splits_left;
} Quadrature;

static Dual value_at(const GivenValue *source, double time) {
  return differentiate(&source->expression, source->at[0], source->at[1], time);
}

/* Adaptive Simpson, which closes in on a schedule's jumps and kinks. */
static Dual integrate(Quadrature *rule, double from, double to, Dual first, Dual last) {
  const double middle = from + (to - from) / 2;
  const Dual centre = value_at(rule->source, middle), ends = dual_sum(first, last);
  if (fabs(ends.value - 2 * centre.value) * (to - from) > rule->tolerance &&
      rule->splits_left-- > 0) {
    const Dual earlier = integrate(rule, from, middle, first, centre);
    return dual_sum(earlier, integrate(rule, middle, to, centre, last));
  }
  return dual_scaled(dual_sum(ends, dual_scaled(centre, 4)), (to - from) / 6);
}

static Dual mean_of(const GivenValue *source, double from, double to) {
  enum { PANELS = 16, SPLITS_A_PANEL = 400 };
  if (from == to || !(source->formula->uses & USES_T)) {
    return value_at(source, from);
  }
  Dual nodes[PANELS + 1], sum = {0, 0};
  double times[PANELS + 1], size = 0;
  for (int k = 0; k <= PANELS; k++) {
    times[k] = k == PANELS ? to : from + (to - from) * k / PANELS;
    nodes[k] = value_at(source, times[k]);
    size = qs_max(fabs(nodes[k].value), size);
  }
  for (int k = 0; k < PANELS; k++) {
    Quadrature rule = {source, 1e-9 * size * (to - from), SPLITS_A_PANEL};
    sum = dual_sum(sum, integrate(&rule, times[k], times[k + 1], nodes[k], nodes[k + 1]));
  }
  return dual_scaled(sum, 1 / (to - from));
}

bool find_drives(Drives *drives, const Case *spec, double from, double to, ExitStatus status,
                 Error *error) {
  double net = 0, gross = 0;
  drives->datum = drives->grounded ? INFINITY : 0;
  for (int k = 0; k < drives->count; k++) {
    const GivenValue *source = &drives->items[k];
    const bool alike =
        k > 0 && source[-1].formula == source->formula && !(source->formula->uses & USES_SPACE);
    drives->values[k] = alike ? drives->values[k - 1] : mean_of(source, from, to);
    const double value = drives->values[k].value;
    if (!isfinite(value)) {
      return set_error(error, status, "%s: is not finite %s t = %g", source->formula->origin,
                       from == to ? "at" : "just after", from);
    }
    net += value;
    gross += fabs(value);
    drives->datum = drives->connections[k].by_rate ? drives->datum : qs_min(value, drives->datum);
  }
  for (int k = 0; k < drives->count; k++) {
    drives->values[k].value -= drives->connections[k].by_rate ? 0 : drives->datum;
  }
  return drives->grounded || fabs(net) <= 1e-7 * gross ||
         set_error(
             error, status,
             "%s: wells: the rates add up to %.3g %s t = %g, but the fluids are incompressible and "
             "no pressure is given; balance the rates, which count into the reservoir, or give a "
             "well or a side a pressure",
             spec->path, net, from == to ? "at" : "just after", from);
}
