#include "flow/scalars/conductor.h"

#include "flow/scalars/kernels.h"
#include "flow/solids/network.h"

static bool has_varying_transfer(const Case *spec, const Scalar *scalar) {
  unsigned uses = 0;
  for (int k = 0; k < spec->part_count + spec->body_count; k++) {
    uses |= scalar->conditions[k].transfer.uses;
  }
  return uses & USES_T;
}

void declare_conduction(Domain *domain, const Scalar *scalar, ScalarField *field,
                        Conduction *conduction) {
  Network *network = &conduction->network;
  if (!has_materials(scalar)) {
    return;
  }
  conduction->by_exchanges = has_active_body(domain->spec);
  conduction->body_count = domain->spec->body_count;
  if (!conduction->by_exchanges && !has_varying_transfer(domain->spec, scalar)) {
    DECLARE(domain, conduction->kept, .place = OFF_GRID);
  }
  DECLARE(domain, network->stiffness, .place = AT_CELLS, .halo = true);
  DECLARE(domain, network->first_contact, .place = AT_CELLS, .halo = true);
  for (int d = 0; d < 2; d++) {
    DECLARE(domain, network->conductances[d], .place = place_of(d), .halo = true);
  }
  if (domain->spec->body_count > 0) {
    DECLARE(domain, conduction->oblique_flux[0], .place = AT_X_FACES, .halo = true);
    DECLARE(domain, conduction->oblique_flux[1], .place = AT_Y_FACES, .halo = true);
  }
  if (scalar->solids) {
    DECLARE(domain, network->porosity, .place = AT_CELLS, .halo = true);
    DECLARE(domain, network->empty, .place = AT_CELLS, .halo = true);
    DECLARE(domain, field->materials, .place = AT_CELLS, .halo = true);
    DECLARE(domain, field->owner_values, .saved = ESSENTIAL, .place = AT_CELLS, .halo = true,
            .name = arena_printf(&domain->arena, "scalar.%s.owner_values", scalar->name));
  }
}

static void upload_any_padded(const Domain *domain, void *to, const void *from, size_t size) {
  const size_t before = (size_t)domain->mesh.origin * size;
  if (to) {
    upload(domain, (char *)to - before, (const char *)from - before,
           (size_t)domain->mesh.size * size);
  }
}

#define UPLOAD_PADDED(to, from) upload_any_padded(domain, to, from, sizeof *(from))
#define UPLOAD_LIST(list, count)                                                                   \
  (network->count = host->count,                                                                   \
   network->list =                                                                                 \
       qs_pool_upload(&domain->pool, host->list, (size_t)host->count, sizeof *host->list))

static void upload_network(Domain *domain, const Network *host, Network *network) {
  UPLOAD_PADDED(network->conductances[0], host->conductances[0]);
  UPLOAD_PADDED(network->conductances[1], host->conductances[1]);
  UPLOAD_PADDED(network->stiffness, host->stiffness);
  UPLOAD_PADDED(network->first_contact, host->first_contact);
  UPLOAD_PADDED(network->porosity, host->porosity);
  UPLOAD_PADDED(network->empty, host->empty);
  network->max_stiffness = host->max_stiffness;
  UPLOAD_LIST(contacts, contact_count);
  UPLOAD_LIST(oblique, oblique_count);
  UPLOAD_LIST(covered, covered_count);
  UPLOAD_LIST(wetted, wetted_count);
}

/* Where a solid starts hotter than the fluid, say, a cut cell must hold the heat of both. */
static void upload_owner_values(Domain *domain, Materials *materials, const Network *host,
                                const ScalarField *field) {
  double *values = fetch_padded(domain, &materials->arena, field->values, sizeof *values);
  const Strided centres = {fetch_padded(domain, &materials->arena, field->values, sizeof *values),
                           .stride = {1, domain->mesh.pitch}};
  for (int k = 0; k < host->covered_count; k++) {
    const int i = host->covered[k].i, j = host->covered[k].j;
    const Cell cell = cell_at(materials, i, j);
    const double value = materials->scalar->saved.values
                             ? guess_owner_value(&domain->mesh, host->materials, &centres, i, j)
                             : initial_mean(materials, &cell);
    if (isfinite(value)) {
      values[place(&domain->mesh, i, j)] = value;
    }
  }
  upload_padded(domain, field->owner_values, values);
}

void create_conduction(Domain *domain, const Bodies *bodies, const Scalar *scalar,
                       const ScalarField *field, Conduction *conduction, Error *error) {
  if (!is_conducted(conduction)) {
    return;
  }
  Materials materials;
  find_materials(&materials, domain, bodies, scalar, error);
  const Network host = build_network(&materials);
  upload_network(domain, &host, &conduction->network);
  conduction->closed = domain->fields.mesh.cuts.sharp_solid;
  if (scalar->solids) {
    const size_t count = (size_t)domain->spec->body_count;
    Program *sources = arena_array(&materials.arena, count, sizeof *sources);
    for (size_t b = 0; b < count; b++) {
      sources[b] = upload_program(&domain->pool, domain, &scalar->solids[b].source);
    }
    conduction->sources = qs_pool_upload(&domain->pool, sources, count, sizeof *sources);
    UPLOAD_PADDED(field->materials, host.materials);
    upload_owner_values(domain, &materials, &host, field);
  }
  DECLARE(domain, conduction->centre_values, .rows = (size_t)host.covered_count);
  DECLARE(domain, conduction->first_values, .rows = (size_t)host.wetted_count);
  DECLARE(domain, conduction->fluxes,
          .rows = (size_t)host.contact_count + (size_t)host.wetted_count);
  allocate_arrays(&domain->registry);
  arena_free(&materials.arena);
}

/* Over one of the network's lists, unless that is empty. */
#define OVER_LIST(conductor, count, kernel, pass, ...)                                             \
  ((count) > 0 ? OVER((conductor).domain, count, kernel, pass, __VA_ARGS__) : (void)0)

ScalarPass with_solids(Conductor conductor) {
  const Network *network = &conductor.conduction->network;
  ScalarPass pass = *conductor.pass;
  if (network->empty) {
    pass.fields.mesh.porosity = network->porosity;
    pass.fields.mesh.cuts.solid = pass.fields.mesh.cuts.sharp_solid = network->empty;
  }
  return pass;
}

static void follow_moving_bodies(Conductor conductor) {
  if (conductor.conduction->network.empty && conductor.domain->control.bodies_move) {
    OVER_CELLS(conductor.domain, follow_bodies, conductor.pass, conductor.conduction);
  }
}

void take_owner_values(Conductor conductor) {
  const Conduction *c = conductor.conduction;
  OVER_LIST(conductor, c->network.covered_count, take_owner_value, conductor.pass, c);
}

void show_centre_values(Conductor conductor) {
  const Conduction *c = conductor.conduction;
  OVER_LIST(conductor, c->network.covered_count, find_centre_value, conductor.pass, c);
  OVER_LIST(conductor, c->network.covered_count, show_centre_value, conductor.pass, c);
}

void begin_conduction(Conductor conductor) {
  const Conduction *c = conductor.conduction;
  follow_moving_bodies(conductor);
  if (c->network.porosity) {
    conductor.pass->fields.mesh.porosity = c->network.porosity;
  }
  take_owner_values(conductor);
  OVER_LIST(conductor, c->network.wetted_count, note_wetted_value, conductor.pass, c);
}

typedef struct {
  Conductor conductor;
  QsCg *cg;
} Renewal;

static void renew_preconditioner(void *context) {
  const Renewal *renewal = context;
  const Conductor conductor = renewal->conductor;
  OVER_CELLS(conductor.domain, assemble_preconditioner, conductor.pass, conductor.conduction);
  qs_cg_refresh(renewal->cg);
  OVER(conductor.domain, 1, review_preconditioner, conductor.pass, conductor.conduction);
}

void conduct(Conductor conductor, const LatticeSystem *system) {
  Domain *domain = conductor.domain;
  const Conduction *c = conductor.conduction;
  ScalarPass pass = with_solids(conductor);
  if (system && c->kept) {
    OVER(domain, 1, review_preconditioner, &pass, c);
    repeat_while(domain, &c->kept->stale, renew_preconditioner,
                 &(Renewal){{domain, &pass, c}, system->cg});
  }
  OVER_LIST(conductor, c->network.oblique_count, find_oblique_flux, &pass, c);
  OVER_CELLS(domain, assemble_conduction, &pass, c);
  if (system) {
    if (!c->kept) {
      qs_cg_refresh(system->cg);
    }
    lattice_system_solve(system);
    OVER(domain, 1, check_conduction_solve, &pass);
    OVER_CELLS(domain, apply_conduction, &pass);
  }
  if (c->by_exchanges) {
    OVER_CELLS(domain, sum_exchanges, &pass, c);
  }
  OVER_LIST(conductor, c->network.contact_count, sum_contact_fluxes, &pass, c);
  OVER_LIST(conductor, c->network.wetted_count, find_solid_gain, &pass, c);
}

void end_conduction(Conductor conductor) {
  const Conduction *c = conductor.conduction;
  const int fluxes = conductor.domain->spec->body_count > 0
                         ? c->network.contact_count + c->network.wetted_count
                         : 0;
  OVER_LIST(conductor, fluxes, size_wall_fluxes, conductor.pass, c);
  OVER_LIST(conductor, fluxes, add_wall_flux, conductor.pass, c);
  show_centre_values(conductor);
}

void mend_ghosts(Conductor conductor) {
  const Conduction *c = conductor.conduction;
  OVER_LIST(conductor, c->network.contact_count, mend_ghost, conductor.pass, c);
}

void import_owner_values(Conductor conductor, const Strided *source) {
  const Conduction *c = conductor.conduction;
  OVER_LIST(conductor, c->network.covered_count, import_owner_value, conductor.pass, c, source);
}

void confirm_budget(Conductor conductor) {
  if (conductor.conduction->network.empty) {
    follow_moving_bodies(conductor);
    const ScalarPass pass = with_solids(conductor);
    OVER_CELLS(conductor.domain, reopen_budget, &pass);
  }
}
