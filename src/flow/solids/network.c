#include "flow/solids/network.h"

#include "flow/grid/sides.h"
#include "flow/solids/wall_fits.h"

typedef struct {
  Materials *materials;
  bool whole; /* else it is for the cells that hold a solid; see scalars/conduction.h */
  Network network;
  size_t contact_room, oblique_room, covered_room, wetted_room;
} Builder;

/* Makes room at the end of one of the network's lists, and gives that place. */
#define APPEND(builder, list, name)                                                                \
  ((builder)->network.list = arena_grow(&(builder)->materials->arena, (builder)->network.list,     \
                                        (size_t)(builder)->network.name##_count,                   \
                                        &(builder)->name##_room, sizeof *(builder)->network.list), \
   &(builder)->network.list[(builder)->network.name##_count++])

static double porosity_of(const Materials *materials, const Cell *cell) {
  const Mesh *mesh = materials->mesh;
  return mesh->porosity ? mesh->porosity[place(mesh, cell->index[0], cell->index[1])] : 1;
}

static double capacity_of(const Materials *materials, const Cell *cell, int material) {
  return material == FLUID               ? porosity_of(materials, cell)
         : is_solid(materials, material) ? materials->scalar->solids[material].capacity
                                         : 0;
}

/* Its portions, or `whole` for a cell of one material. */
static const Portion *portions_of(const Materials *materials, const Cell *cell, Portion *whole) {
  *whole = (Portion){.material = cell->owner,
                     .volume = cell_volume(materials->mesh, cell->index[0], cell->index[1])};
  centroid_of(materials, cell, cell->owner, whole->centroid);
  return cell->portions ? cell->portions : whole;
}

static double storage_of(const Materials *materials, const Cell *cell, bool with_fluid) {
  Portion whole;
  double storage = 0;
  for (const Portion *p = portions_of(materials, cell, &whole); p; p = p->next) {
    storage += with_fluid || p->material != FLUID
                   ? p->volume * capacity_of(materials, cell, p->material)
                   : 0;
  }
  return storage;
}

double initial_mean(const Materials *materials, const Cell *cell) {
  Portion whole;
  double sum = 0;
  for (const Portion *p = portions_of(materials, cell, &whole); p; p = p->next) {
    sum +=
        conducts(materials, p->material)
            ? p->volume * capacity_of(materials, cell, p->material) *
                  evaluate(&materials->scalar->initial.program, p->centroid[0], p->centroid[1], 0)
            : 0;
  }
  return sum / storage_of(materials, cell, true);
}

static bool holds(const Cell *cell, int material) {
  bool found = false;
  for (const Portion *portion = cell->portions; portion; portion = portion->next) {
    found = found || portion->material == material;
  }
  return found;
}

static void add_obstacles(Builder *builder, const Cell *cell) {
  const Materials *materials = builder->materials;
  for (int side = 0; side < SIDES; side++) {
    const int d = side / 2;
    const Obstacle obstacle = obstacle_towards(materials, cell, d, -inward(side));
    const Passage *passage = &obstacle.passage;
    if (obstacle.found && passage->conductance * passage->girth > 0) {
      const bool at_side = obstacle.body == NO_BODY;
      const double area =
          at_side ? passage->area : materials->mesh->axis[1 - d].width[cell->index[1 - d]];
      const BoundaryFace face = {side, cell->index[1 - d]};
      *APPEND(builder, contacts, contact) = (HeatContact){
          cell->index[0],
          cell->index[1],
          at_side ? boundary_face_index(materials->mesh, face) : -1,
          obstacle.body,
          .at = {obstacle.at[0], obstacle.at[1]},
          .area = area * passage->girth,
          .resistance = area / passage->conductance,
          .solid_share = passage->area > 0 ? passage->solid_share : cell->owner != FLUID};
    }
  }
}

static bool gives_flux(const Materials *materials, int material) {
  if (conducts(materials, material) || has_given_value(materials, material)) {
    return false;
  }
  const ScalarCondition *condition =
      &materials->scalar->conditions[materials->domain->spec->part_count + material];
  return !is_zero(&condition->flux) || !is_zero(&condition->transfer);
}

/* A flux or a transfer acts on the wall within the cell. One body's pieces make one contact. */
static void add_walls(Builder *builder, const Cell *cell) {
  const Materials *materials = builder->materials;
  Network *network = &builder->network;
  const int first = network->contact_count;
  for (const WallPiece *piece = cell->walls; piece; piece = piece->next) {
    const int side = gives_flux(materials, piece->materials[1]);
    const int body = piece->materials[side], inner = piece->materials[1 - side];
    bool within = gives_flux(materials, body) && conducts(materials, inner) && holds(cell, inner);
    double at[2], depth = 0;
    for (int d = 0; d < 2; d++) {
      const Axis *axis = &materials->mesh->axis[d];
      const double outward = (2 * side - 1) * piece->normal[d];
      at[d] = axis->centre[cell->index[d]] + piece->offset[d];
      depth += outward * piece->offset[d];
      within = within && fabs(piece->offset[d] - 0.5 * materials->outlines.nudge * outward) <=
                             axis->width[cell->index[d]] / 2;
    }
    const double area = piece->length * girth_at(materials->mesh, at[1]);
    if (!within || area == 0) {
      continue;
    }
    int k = first;
    while (k < network->contact_count && network->contacts[k].body != body) {
      k++;
    }
    if (k == network->contact_count) {
      *APPEND(builder, contacts, contact) =
          (HeatContact){cell->index[0], cell->index[1], -1, .body = body};
    }
    HeatContact *contact = &network->contacts[k];
    const double share = area / (contact->area += area);
    contact->at[0] += share * (at[0] - contact->at[0]);
    contact->at[1] += share * (at[1] - contact->at[1]);
    contact->resistance +=
        share * (depth / conductivity_in(materials, cell, cell->owner) - contact->resistance);
    contact->solid_share += share * ((inner != FLUID) - contact->solid_share);
  }
}

/* The fluid's own source acts on the volume that the flow sees. This adds what that misses. */
static void add_sources(Builder *builder, const Cell *cell) {
  const Materials *materials = builder->materials;
  const int i = cell->index[0], j = cell->index[1];
  double missed = ((double)materials->closed[place(materials->mesh, i, j)] - 1) *
                  cell_volume(materials->mesh, i, j);
  Portion whole;
  for (const Portion *p = portions_of(materials, cell, &whole); p; p = p->next) {
    missed += p->material == FLUID ? p->volume : 0;
    if (is_solid(materials, p->material) &&
        !is_zero(&materials->scalar->solids[p->material].source)) {
      *APPEND(builder, contacts, contact) = (HeatContact){
          cell->index[0], cell->index[1],  -1, p->material, true, {p->centroid[0], p->centroid[1]},
          p->volume,      .solid_share = 1};
    }
  }
  if (cell->walls && !is_zero(&materials->scalar->source)) {
    *APPEND(builder, contacts, contact) = (HeatContact){i, j, -1, FLUID, true, .area = missed};
  }
}

/* The solid with the longest piece of wall to the fluid stands for all in the cell. */
static void add_if_wetted(Builder *builder, const Cell *cell) {
  const Materials *materials = builder->materials;
  WettedCell wetted = {cell->index[0], cell->index[1], NO_BODY,
                       .storage = storage_of(materials, cell, false)};
  double longest = 0;
  for (const WallPiece *piece = cell->walls; piece; piece = piece->next) {
    const int side = piece->materials[0] == FLUID, body = piece->materials[side];
    if (piece->materials[1 - side] == FLUID && is_solid(materials, body) && holds(cell, body) &&
        piece->length > longest) {
      longest = piece->length;
      wetted.body = body;
    }
  }
  if (wetted.body == NO_BODY) {
    return;
  }
  for (int s = 0; s < 4; s++) {
    wetted.solid_shares[s] =
        passage_before(materials, wetted.i + (s == 1), wetted.j + (s == 2), 1 - (s & 1))
            .solid_share;
  }
  *APPEND(builder, wetted, wetted) = wetted;
}

/* A periodic boundary's face is there twice. */
static void add_faces(Builder *builder, int i, int j) {
  const Mesh *mesh = builder->materials->mesh;
  for (int d = 0; d < 2; d++) {
    if ((d == 0 ? j : i) < mesh->axis[1 - d].cells) {
      const Passage passage = passage_before(builder->materials, i, j, d);
      ObliqueFace face;
      builder->network.conductances[d][place(mesh, i, j)] = passage.conductance * passage.girth;
      if (passage.conduction > 0 && correct_face(builder->materials, i, j, d, &passage, &face)) {
        *APPEND(builder, oblique, oblique) = face;
      }
    }
  }
}

static void add_cell(Builder *builder, int i, int j) {
  const Materials *materials = builder->materials;
  Network *network = &builder->network;
  const Cell cell = cell_at(materials, i, j);
  const int at = place(materials->mesh, i, j);
  const bool solid = holds_solid(materials, &cell);
  const double volume = cell_volume(materials->mesh, i, j);
  const float closed = materials->closed[at];
  network->first_contact[at] = network->contact_count;
  network->materials[at] = (CellMaterials){(int16_t)cell.owner, (int16_t)cell.at_centre};
  network->empty[at] = closed < 1 ? closed : cell.live ? 0.0F : 1.0F;
  network->porosity[at] =
      solid ? storage_of(materials, &cell, true) / ((1 - (double)network->empty[at]) * volume)
            : porosity_of(materials, &cell);
  const double *west = network->conductances[0] + at, *south = network->conductances[1] + at;
  const double sum = west[0] + west[1] + south[0] + south[materials->mesh->pitch];
  const double stiffness = cell.live ? sum / storage_of(materials, &cell, true) : 0;
  network->max_stiffness = qs_max(solid || !cell.walls ? stiffness : 0, network->max_stiffness);
  if (cell.live && (solid || builder->whole)) {
    network->stiffness[at] = solid || cell.walls ? (float)qs_min(stiffness + 1e-30, 1e30) : 0;
    add_obstacles(builder, &cell);
    add_walls(builder, &cell);
    add_sources(builder, &cell);
    add_if_wetted(builder, &cell);
    if (cell.at_centre != cell.owner) {
      *APPEND(builder, covered, covered) = uncover_centre(materials, &cell);
    }
  }
  network->first_contact[at + 1] = network->contact_count;
}

Network build_network(Materials *materials) {
  const Domain *domain = materials->domain;
  Arena *arena = &materials->arena;
  const int nx = domain->mesh.axis[0].cells, ny = domain->mesh.axis[1].cells;
  Builder builder = {
      materials, !has_active_body(domain->spec),
      .network = {{fetch_padded(domain, arena, NULL, sizeof(double)),
                   fetch_padded(domain, arena, NULL, sizeof(double))},
                  fetch_padded(domain, arena, NULL, sizeof(float)),
                  fetch_padded(domain, arena, NULL, sizeof(int)),
                  fetch_padded(domain, arena, NULL, sizeof(double)),
                  fetch_padded(domain, arena, NULL, sizeof(float)),
                  .materials = fetch_padded(domain, arena, NULL, sizeof(CellMaterials))}};
  for (int j = 0; j <= ny; j++) {
    for (int i = 0; i <= nx; i++) {
      add_faces(&builder, i, j);
    }
  }
  for (int j = 0; j < ny; j++) {
    for (int i = 0; i < nx; i++) {
      add_cell(&builder, i, j);
    }
  }
  return builder.network;
}
