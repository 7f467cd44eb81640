/* The viscous stress where the viscosity varies. rheology/ supplies its values. */
#pragma once

#include "flow/grid/field_program.h"

/* Padded, and zero where there is no fluid; or NULL. A corner is its cell's lower left one. */
typedef struct {
  double *cells, *corners;
} ViscosityField;

QS_INLINE Faces viscosities_round(const Mesh *mesh, const ViscosityField *field, int c, int i,
                                  int j, bool irregular) {
  const Node n = node_of(mesh, c, i, j);
  const Faces round = {
      field->cells[irregular ? cell_place(mesh, i - 1 + c, j - c) : n.at - n.ahead],
      field->cells[irregular ? cell_place(mesh, i, j) : n.at], field->corners[n.at],
      field->corners[n.at + n.above]};
  return round;
}

/* Each face's value times its weight less `base`. */
QS_INLINE Faces weighted_faces(Faces values, Faces weights, double base) {
  const Faces product = {
      values.behind * (weights.behind - base), values.ahead * (weights.ahead - base),
      values.below * (weights.below - base), values.above * (weights.above - base)};
  return product;
}

/* div(nu (grad u)') over a node's volume, with nu less `base`. A constant adds grad div u, or zero.
 * The hoop stress's part is left out: it is zero if `base` is the node's own viscosity. */
QS_INLINE double transposed_friction(const Mesh *mesh, const Velocity *velocity, int c, Node n,
                                     Faces nu, double base) {
  const Axis *along = &mesh->axis[c];
  const double height = mesh->axis[1 - c].width[n.across], own = component_at(velocity, c, n.at);
  const Faces pulls = {
      height * along->per_width[n.along - 1] * (component_at(velocity, c, n.at - n.ahead) - own),
      height * along->per_width[n.along] * (component_at(velocity, c, n.at + n.ahead) - own),
      component_at(velocity, 1 - c, n.at - n.ahead) - component_at(velocity, 1 - c, n.at),
      component_at(velocity, 1 - c, n.at + n.above) -
          component_at(velocity, 1 - c, n.at + n.above - n.ahead)};
  const Faces forces = weighted_faces(faces_times(pulls, girths_round(mesh, c, n)), nu, base);
  return forces.behind + forces.ahead + forces.below + forces.above;
}
