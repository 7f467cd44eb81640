#include "flow/porous/porous.h"

#include "flow/porous/kernels.h"

void declare_zones(Porous *porous) {
  Domain *domain = porous->domain;
  const Case *spec = domain->spec;
  MomentumTerms *terms = &porous->momentum->terms;
  if (spec->zone_count == 0) {
    return;
  }
  bool quadratic = has_forcing_drag(spec); /* which adds to the zones' drag anew in each step */
  for (int k = 0; k < spec->zone_count; k++) {
    quadratic = quadratic || spec->zones[k].forchheimer > 0;
  }
  DECLARE(domain, domain->fields.mesh.porosity, .place = AT_CELLS, .halo = true);
  for (int c = 0; c < 2; c++) {
    DECLARE(domain, terms->drag[c], .place = place_of(c), .halo = true);
    if (quadratic) {
      DECLARE(domain, terms->drag_offset[c], .place = place_of(c), .halo = true);
      DECLARE(domain, porous->drag.darcy[c], .place = place_of(c), .halo = true);
      DECLARE(domain, porous->drag.quadratic[c], .place = place_of(c), .halo = true);
    }
  }
}

/* The cells near a zone are irregular for good. */
static void mark_zones(const Domain *domain, const PorousDrag *porous) {
  const Mesh *mesh = &domain->mesh;
  const int stretches = domain->fields.mesh.stretches;
  const int nx = mesh->axis[0].cells, ny = mesh->axis[1].cells;
  const size_t count = (size_t)stretches * ((size_t)ny + 1);
  Arena scratch = {0};
  uint8_t *marks = arena_array(&scratch, count, 1);
  for (int j = 0; j <= ny; j++) {
    for (int i = 0; i <= nx; i++) {
      const int at = place(mesh, i, j);
      const double drag = porous->darcy[0][at] + porous->darcy[1][at] + porous->quadratic[0][at] +
                          porous->quadratic[1][at];
      const bool felt = mesh->porosity[at] < 1 || drag > 0;
      for (int k = 0; felt && k < 9; k++) {
        marks[wrapped(&mesh->axis[1], j + k / 3 - 1) * stretches +
              wrapped(&mesh->axis[0], i + k % 3 - 1) / QS_STRETCH] = LASTING_MARK;
      }
    }
  }
  upload(domain, domain->fields.mesh.marks, marks, count);
  arena_free(&scratch);
}

void create_zones(Porous *porous) {
  Domain *domain = porous->domain;
  if (domain->spec->zone_count == 0) {
    return;
  }
  for (int c = 0; c < 2; c++) {
    upload_padded(domain, porous->momentum->terms.drag[c], porous->host.darcy[c]);
    if (porous->drag.darcy[c]) {
      upload_padded(domain, porous->drag.darcy[c], porous->host.darcy[c]);
      upload_padded(domain, porous->drag.quadratic[c], porous->host.quadratic[c]);
    }
  }
  upload_padded(domain, domain->fields.mesh.porosity, domain->mesh.porosity);
  domain->fields.mesh.least_porosity = domain->mesh.least_porosity;
  mark_zones(domain, &porous->host);
}

void update_drag(Porous *porous) {
  if (porous->drag.darcy[0]) {
    OVER_NODES(porous->domain, linearise_drag, &porous->domain->fields, &porous->momentum->terms,
               &porous->drag);
  }
}
