/* Evaluates the velocities and the pressures that are given on the sides. */
#pragma once

#include "flow/grid/fields.h"
#include "flow/grid/sides.h"

typedef struct {
  Program velocity[2], pressure;
} PartValues;

typedef struct {
  struct {
    double *normal, *pressure, *tangent;
  } sides[SIDES];
  const PartValues *parts;
  double density;
  double pressure_datum; /* taken off given pressures, lest a large constant swamp their digits */
  int datum_side, datum_face;
  double pressure_span;     /* the distance over which given pressures act */
  double *hydrostatic;      /* at each boundary face, or NULL; see pressure/hydrostatic.h */
  double *imbalance;        /* net given inflow, over the total given flow across the sides */
  double largest_imbalance; /* that counts as a quadrature error */
} BoundaryValues;

#define GAUSS_REACH 0.3872983346207417 /* sqrt(3/5) / 2 */

/* The mean over the face by three-point Gauss quadrature, so that flow rates come out right. */
QS_INLINE double given_normal(const Mesh *mesh, const BoundaryValues *boundary, BoundaryFace face,
                              double t) {
  const Axis *along = axis_along(mesh, face.side);
  const Program *program =
      &boundary->parts[mesh->sides[face.side].part[face.k]].velocity[face.side / 2];
  const double centre = along->centre[face.k], reach = GAUSS_REACH * along->width[face.k];
  const double middle = on_side(mesh, program, face.side, centre, t);
  const double low = on_side(mesh, program, face.side, centre - reach, t);
  const double high = on_side(mesh, program, face.side, centre + reach, t);
  const double skew = face.side < BOTTOM ? reach * mesh->girths.curvature[0][face.k] : 0;
  return middle + (low + high - 2 * middle + skew * (high - low)) * (5.0 / 18);
}

/* Where two parts meet, their values are averaged. */
QS_INLINE double given_tangent(const Mesh *mesh, const BoundaryValues *boundary, BoundaryFace face,
                               double t) {
  const Axis *along = axis_along(mesh, face.side);
  const SideTypes *side = &mesh->sides[face.side];
  const int node = along->periodic ? qs_wrap(face.k, along->cells) : face.k;
  double sum = 0;
  int count = 0;
  for (int k = node - 1; k <= node; k++) {
    const int beside = qs_wrap(k, along->cells);
    if ((beside == k || along->periodic) && gives_tangent(side->type[beside])) {
      const Program *program = &boundary->parts[side->part[beside]].velocity[1 - face.side / 2];
      sum += on_side(mesh, program, face.side, along->face[node + beside - k], t);
      count++;
    }
  }
  return count > 0 ? sum / count : 0;
}

QS_INLINE double given_pressure(const Mesh *mesh, const BoundaryValues *boundary, BoundaryFace face,
                                double t) {
  const Program *program = &boundary->parts[mesh->sides[face.side].part[face.k]].pressure;
  const double centre = axis_along(mesh, face.side)->centre[face.k];
  return (on_side(mesh, program, face.side, centre, t) - boundary->pressure_datum) /
         boundary->density;
}

QS_INLINE double side_pressure(const Mesh *mesh, const BoundaryValues *boundary, BoundaryFace face,
                               double t) {
  const double given = given_pressure(mesh, boundary, face, t);
  return boundary->hydrostatic ? given + boundary->hydrostatic[boundary_face_index(mesh, face)]
                               : given;
}

/* The checksum is finite only if all given values are. */
typedef struct {
  double inflow, gross_flow, checksum; /* summed */
} BoundaryFlow;

QS_INLINE BoundaryFlow sample_boundary(const Fields *f, const BoundaryValues *boundary, int index) {
  const Mesh *mesh = &f->mesh;
  const BoundaryFace face = boundary_face(mesh, index);
  const double t = f->integrator->time;
  BoundaryFlow totals = {0};
  totals.checksum = boundary->sides[face.side].tangent[face.k] =
      given_tangent(mesh, boundary, face, t);
  if (is_face(mesh, face)) {
    boundary->sides[face.side].normal[face.k] = given_normal(mesh, boundary, face, t);
    boundary->sides[face.side].pressure[face.k] = side_pressure(mesh, boundary, face, t);
    const int c = face.side / 2, on = face.side & 1 ? mesh->axis[c].cells : 0;
    const double flow = boundary->sides[face.side].normal[face.k] * side_area(mesh, face) *
                        open_share_at(mesh, c, c == 0 ? on : face.k, c == 0 ? face.k : on, true);
    totals.inflow = inward(face.side) * flow;
    totals.gross_flow = fabs(flow);
    totals.checksum += boundary->sides[face.side].pressure[face.k];
  }
  return totals;
}

QS_INLINE void sample_boundary_done(const Fields *f, const BoundaryValues *boundary,
                                    BoundaryFlow totals) {
  const double imbalance = totals.gross_flow > 0 ? totals.inflow / totals.gross_flow : 0;
  *boundary->imbalance = fabs(imbalance) <= boundary->largest_imbalance ? imbalance : 0;
  if (!isfinite(totals.gross_flow + totals.checksum)) {
    note_failure(f->integrator, DRIVER_NOT_FINITE);
  }
}

/* A closed domain cannot take up even a quadrature error, so each face gives up its share. */
QS_INLINE void balance_inflow(const Mesh *mesh, const BoundaryValues *boundary, int index) {
  const BoundaryFace face = boundary_face(mesh, index);
  double *normal = &boundary->sides[face.side].normal[face.k];
  *normal -= inward(face.side) * *boundary->imbalance * fabs(*normal);
}
