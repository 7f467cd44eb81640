#include "flow/solids/wall_fits.h"

/* The least cosine between a wall's mean normal and that of a piece in its own cell, or nearby. */
#define STRAIGHT 0.9
#define NEARLY_STRAIGHT 0.6

/* Its normal points from the cell's owner to the other material. */
typedef struct {
  int materials[2];
  double conductivities[2], normal[2];
  double depth; /* of the centre, along the normal */
} Plane;

/* The patch's first cell is the middle one. Those that the plane does not explain have no weight.
 */
typedef struct {
  Plane plane;
  int at[PATCH_CELLS];
  bool used[PATCH_CELLS];
  double along[PATCH_CELLS], across[PATCH_CELLS]; /* s, and n / conductivity */
  double slope[PATCH_CELLS], flux[PATCH_CELLS];   /* the weights of g and q */
} WallFit;

static int patch_step(int k, int d) {
  return ((d == 0 ? k % 3 : k / 3) + 1) % 3 - 1;
}

static Cell patch_cell(const Materials *materials, const Cell *cell, int k, double offset[2]) {
  for (int d = 0; d < 2; d++) {
    const double *centre = materials->mesh->axis[d].centre + cell->index[d];
    offset[d] = centre[patch_step(k, d)] - centre[0];
  }
  return cell_at(materials, cell->index[0] + patch_step(k, 0), cell->index[1] + patch_step(k, 1));
}

/* 1 or -1 if a piece parts the plane's materials, in their order or in the other; else 0. */
static int orientation(const Plane *plane, const WallPiece *piece) {
  const int *ours = plane->materials, *its = piece->materials;
  return (its[0] == ours[0] && its[1] == ours[1]) - (its[0] == ours[1] && its[1] == ours[0]);
}

static bool follows(const Plane *plane, const Cell *cell, double least_cosine) {
  bool all = true;
  for (const WallPiece *piece = cell->walls; piece; piece = piece->next) {
    all = all && orientation(plane, piece) * (piece->normal[0] * plane->normal[0] +
                                              piece->normal[1] * plane->normal[1]) >
                     least_cosine;
  }
  return all;
}

static bool find_plane(const Materials *materials, const Cell *cell, Plane *plane) {
  const Portion *first = cell->portions, *second = first ? first->next : NULL;
  if (!second || second->next || !conducts(materials, first->material) ||
      !conducts(materials, second->material)) {
    return false;
  }
  *plane = (Plane){.materials = {cell->owner, first->material + second->material - cell->owner}};
  double length = 0, middle[2] = {0, 0};
  for (const WallPiece *piece = cell->walls; piece; piece = piece->next) {
    length += piece->length;
    for (int d = 0; d < 2; d++) {
      plane->normal[d] += orientation(plane, piece) * piece->length * piece->normal[d];
      middle[d] += piece->length * piece->offset[d];
    }
  }
  const double size = hypot(plane->normal[0], plane->normal[1]);
  for (int k = 0; k < 2 && size > 0; k++) {
    plane->conductivities[k] = conductivity_in(materials, cell, plane->materials[k]);
    plane->normal[k] /= size;
    plane->depth -= plane->normal[k] * middle[k] / length;
  }
  return size > 0 && follows(plane, cell, STRAIGHT);
}

/* Each cell counts by its conductivity, since a good conductor's values vary least. */
static bool solve_fit(WallFit *fit, const double weights[PATCH_CELLS]) {
  double total = 0, mean[2] = {0, 0}, ss = 0, sn = 0, nn = 0;
  for (int k = 0; k < PATCH_CELLS; k++) {
    total += weights[k];
    mean[0] += weights[k] * fit->along[k];
    mean[1] += weights[k] * fit->across[k];
  }
  double s[PATCH_CELLS], n[PATCH_CELLS];
  for (int k = 0; k < PATCH_CELLS; k++) {
    s[k] = fit->along[k] - mean[0] / total;
    n[k] = fit->across[k] - mean[1] / total;
    ss += weights[k] * s[k] * s[k];
    sn += weights[k] * s[k] * n[k];
    nn += weights[k] * n[k] * n[k];
  }
  const double determinant = ss * nn - sn * sn;
  if (!(determinant > 0.05 * ss * nn)) {
    return false;
  }
  for (int k = 0; k < PATCH_CELLS; k++) {
    fit->slope[k] = weights[k] * (nn * s[k] - sn * n[k]) / determinant;
    fit->flux[k] = weights[k] * (ss * n[k] - sn * s[k]) / determinant;
  }
  return true;
}

/* The flux must show in the poorer conductor: from the better one's slope it would be unstable. */
static bool fit_wall(const Materials *materials, const Cell *cell, WallFit *fit) {
  const Plane *plane = &fit->plane;
  if (!find_plane(materials, cell, &fit->plane)) {
    return false;
  }
  double weights[PATCH_CELLS];
  bool sees_both = false;
  for (int k = 0; k < PATCH_CELLS; k++) {
    double offset[2];
    const Cell other = patch_cell(materials, cell, k, offset);
    const double depth = plane->depth + plane->normal[0] * offset[0] + plane->normal[1] * offset[1];
    const int side = other.owner != plane->materials[0];
    fit->used[k] = other.live && other.owner == plane->materials[side] &&
                   (other.walls ? follows(plane, &other, NEARLY_STRAIGHT) : side == (depth > 0));
    fit->at[k] = cell_place(materials->mesh, other.index[0], other.index[1]);
    fit->along[k] = plane->normal[0] * offset[1] - plane->normal[1] * offset[0];
    fit->across[k] = depth / plane->conductivities[side];
    weights[k] = fit->used[k] ? plane->conductivities[side] : 0;
    sees_both = sees_both || (fit->used[k] && side == 1);
  }
  return sees_both && solve_fit(fit, weights);
}

/* Of slope g + flux q. */
static Combination combination_of(const WallFit *fit, double slope, double flux) {
  Combination combination;
  for (int k = 0; k < PATCH_CELLS; k++) {
    combination.at[k] = fit->at[k];
    combination.weight[k] = slope * fit->slope[k] + flux * fit->flux[k];
  }
  return combination;
}

bool correct_face(const Materials *materials, int i, int j, int d, const Passage *passage,
                  ObliqueFace *face) {
  WallFit fits[2];
  double slopes[2], fluxes[2];
  int count = 0;
  for (int end = 0; end < 2 && passage->conductance > 0; end++) {
    const Cell cell = cell_at(materials, i - (d == 0 && !end), j - (d == 1 && !end));
    const int other = (end ? 2 : 1) * (d == 0 ? 1 : 3);
    const WallFit *fit = &fits[count];
    if (fit_wall(materials, &cell, &fits[count]) && fit->used[other]) {
      /* What the conductance gives for a unit of g and of q, less the true flux. */
      const double *normal = fit->plane.normal,
                   signed_conductance = (1 - 2 * end) * passage->conductance;
      const double tangent = d == 0 ? -normal[1] : normal[0];
      slopes[count] = signed_conductance * fit->along[other] - tangent * passage->conduction;
      fluxes[count] =
          signed_conductance * (fit->across[other] - fit->across[0]) - normal[d] * passage->area;
      count += fabs(normal[0] * normal[1]) > 1e-9;
    }
  }
  *face = (ObliqueFace){.axis = d, .at = place(materials->mesh, i, j)};
  for (int k = 0; k < count; k++) {
    const double share = passage->girth / count;
    face->parts[k] = combination_of(&fits[k], share * slopes[k], share * fluxes[k]);
  }
  return count > 0;
}

/* From a point, given by its offset from the centre, to the walls of a cell's owner. */
static double distance_to_owner(const Cell *cell, const double offset[2]) {
  double nearest = INFINITY;
  for (const WallPiece *piece = cell->walls; piece; piece = piece->next) {
    const double dx = offset[0] - piece->offset[0], dy = offset[1] - piece->offset[1];
    const double beside = fabs(dx * piece->normal[1] - dy * piece->normal[0]) - piece->length / 2;
    if (piece->materials[0] == cell->owner || piece->materials[1] == cell->owner) {
      nearest =
          qs_min(hypot(dx * piece->normal[0] + dy * piece->normal[1], qs_max(beside, 0)), nearest);
    }
  }
  return nearest;
}

/* At a corner, it goes by the distances from the owner alone. */
CoveredCentre uncover_centre(const Materials *materials, const Cell *cell) {
  CoveredCentre covered = {.i = cell->index[0], .j = cell->index[1]};
  WallFit fit;
  if (fit_wall(materials, cell, &fit)) {
    const double *k = fit.plane.conductivities;
    covered.excess = combination_of(&fit, 0, fit.plane.depth * (1 / k[1] - 1 / k[0]));
    return covered;
  }
  const double contrast = 1 - conductivity_in(materials, cell, cell->at_centre) /
                                  conductivity_in(materials, cell, cell->owner);
  const double depth = distance_to_owner(cell, (double[]){0, 0});
  double distances = 0;
  for (int k = 0; k < PATCH_CELLS; k++) {
    double offset[2];
    const Cell other = patch_cell(materials, cell, k, offset);
    const double distance = distance_to_owner(cell, offset);
    const double back = distance_to_owner(cell, (double[]){offset[0] / 4, offset[1] / 4});
    const bool beyond =
        other.live && other.owner == cell->at_centre && distance > back && back > depth;
    covered.excess.at[k] = cell_place(materials->mesh, other.index[0], other.index[1]);
    covered.excess.weight[k] = beyond ? contrast * depth : 0;
    distances += beyond ? distance : 0;
  }
  for (int k = 0; k < PATCH_CELLS && distances > 0; k++) {
    covered.excess.weight[k] /= distances;
  }
  return covered;
}
