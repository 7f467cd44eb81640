/* Warns of what the bodies with a velocity have met on their way. */
#include "flow/bodies/bodies.h"

static void warn_of_gap(Domain *domain, const Body *body, int narrowest) {
  const int partner = (narrowest % MAX_PARTNERS + MAX_PARTNERS) % MAX_PARTNERS;
  const int shortfall = (narrowest - partner) / MAX_PARTNERS;
  add_warning(
      &domain->warnings,
      "the gap between the body %s and the %s %s was as narrow as %.2g cells; under %g, the "
      "fluid in it resists too little, and the forces are too low%s",
      body->name, partner < SIDES ? "side" : "body",
      partner < SIDES ? side_names[partner] : domain->spec->bodies[partner - SIDES].name,
      RESOLVED_GAP + (double)shortfall / GAP_UNITS, RESOLVED_GAP,
      body->is_free ? "; contacts hold a free body one cell off" : "; use smaller cells there");
}

/* The length of the parts that are thinner than a cell, in cells. */
static double thin_length(const EmbeddedBoundary *host, const BodyModel *model, double cell) {
  double length = 0;
  for (int k = model->first_vertex; k < model->end_vertex; k++) {
    const WallVertex *v = &host->vertices[k], *next = &host->vertices[v->next];
    length +=
        v->thin && 2 * v->radius < cell ? hypot(next->at[0] - v->at[0], next->at[1] - v->at[1]) : 0;
  }
  return 0.5 * length / cell;
}

/* Each kind is told of once. */
void warn_of_encounters(const Bodies *bodies) {
  Domain *domain = bodies->domain;
  const Case *spec = domain->spec;
  if (!have_velocity(bodies)) {
    return;
  }
  Arena scratch = {0};
  int(*met)[ENCOUNTERS] = arena_array(&scratch, (size_t)spec->body_count, sizeof *met);
  download(domain, met, bodies->gaps.encounters, (size_t)spec->body_count * sizeof *met);
  int nearest = 0;
  bool told_thin = false, told_small = false;
  for (int b = 0; b < spec->body_count; b++) {
    const Body *body = &spec->bodies[b];
    const Box box = bounding_box(&body->shape.outline);
    const double cell = -met[b][COARSEST] * domain->mesh.smallest_width / GAP_UNITS;
    const double cells = qs_max(box.high[0] - box.low[0], box.high[1] - box.low[1]) / cell;
    double span[2];
    cells_spanned(spec, body, span);
    nearest = met[b][NARROWEST] < met[nearest][NARROWEST] ? b : nearest;
    if (body->moves && !told_thin && cell > 0 &&
        thin_length(&bodies->host, &bodies->host.models[b], cell) >=
            qs_min(FEWEST_CELLS_ACROSS, 0.9 * cells)) {
      told_thin = true;
      add_warning(&domain->warnings,
                  "parts of the body %s are thinner than a cell on its way; as it moves, they "
                  "block the flow as if %g cells thick",
                  body->name, 2 * HALF_BAND / THIN_STEEPNESS);
    }
    if (body->moves && !told_small && cells < 0.8 * FEWEST_CELLS_ACROSS &&
        qs_max(span[0], span[1]) >= FEWEST_CELLS_ACROSS) {
      told_small = true;
      add_warning(&domain->warnings,
                  "the body %s has come into cells of which only %.2g span it; its forces need at "
                  "least %d, so refine the grid all along its way",
                  body->name, cells, FEWEST_CELLS_ACROSS);
    }
  }
  if (met[nearest][NARROWEST] < 0) {
    warn_of_gap(domain, &spec->bodies[nearest], met[nearest][NARROWEST]);
  }
  arena_free(&scratch);
}
