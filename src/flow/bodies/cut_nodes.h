/* The viscous conductances of the nodes near a wall.
 *
 * A node sits in the middle of its face's open stretch. Its conductances to other nodes are
 * symmetric. Those to the walls are such that a velocity that rises linearly from a flat wall at
 * any angle feels no net friction. They grow without bound near a wall, so they are implicit. */
#pragma once

#include "flow/bodies/shares.h"
#include "flow/bodies/wall_motion.h"
#include "flow/grid/fields.h"

/* No wall counts as nearer than this share of a cell. */
#define NEAREST_WALL 1e-4

/* A node's face, and the position across of the node on it. */
typedef struct {
  int c;
  Node n;
  FaceCut cut;
  double open, height, at;
} CutFace;

QS_INLINE FaceCut neighbour_cut(const Mesh *mesh, int c, Node n, int along, int across) {
  along += n.along;
  across += n.across;
  return face_cut(mesh, c, c == 0 ? along : across, c == 0 ? across : along);
}

/* From the middle of a face to that of its open stretch, as a share of the face. */
QS_INLINE double centroid_offset(FaceCut cut) {
  return 0.5 * ((double)cut.low - (double)cut.high);
}

QS_INLINE Hit end_of_face(const Mesh *mesh, const CutFace *face, int along, int sign) {
  const int c = face->c, k = face->n.along + along;
  return end_of_opening(mesh, c, c == 0 ? k : face->n.across, c == 0 ? face->n.across : k, sign);
}

/* The conductances to walls, of which the negative ones are summed apart. */
typedef struct {
  double conductance[2];
  Shares shares;
  WallTerms terms;
} WallSum;

/* Of a wall that lies this far along from a face, and at this position across. */
QS_INLINE void add_term(const Mesh *mesh, const CutFace *face, WallTerms *terms, WallRole role,
                        double weight, Hit hit, double shift, double across) {
  const double along = mesh->axis[face->c].face[face->n.along] + shift;
  terms->items[terms->count++] =
      (WallTerm){weight,
                 {face->c == 0 ? along : across, face->c == 0 ? across : along},
                 {hit.body, hit.twin},
                 role};
}

QS_INLINE void add_wall(const Mesh *mesh, const CutFace *face, WallSum *sum, double conductance,
                        Hit hit, double shift, double across) {
  if (hit.body != NO_BODY && conductance != 0) {
    sum->conductance[conductance < 0] += conductance;
    add_term(mesh, face, &sum->terms, conductance < 0 ? NEGATIVE_CONDUCTANCE : CONDUCTANCE,
             conductance, hit, shift, across);
    add_hit(&sum->shares, hit, conductance);
  }
}

/* The wall along the node's own face, or the line that continues it. */
QS_INLINE Hit wall_across(const Mesh *mesh, const CutFace *face, int sign) {
  Hit hit = end_of_face(mesh, face, 0, sign);
  if (hit.body == NO_BODY) {
    hit = cast_ray(mesh, 1 - face->c, 2 * face->n.along, face->at, sign);
  }
  hit.distance = qs_max(hit.distance, NEAREST_WALL * face->height);
  return hit;
}

/* Beside a corner, the neighbour across hugs a wall that ends before this node. As that wall comes
 * up to the neighbour's face, the conductance rises smoothly to the one that a closed face gives. A
 * flat wall is at most three times as far from one open face as from the next, and adds nothing. */
QS_INLINE void add_corner(const Mesh *mesh, const CutFace *face, int sign, double conductance,
                          WallSum *walls) {
  const int c = face->c, next = wrapped(&mesh->axis[1 - c], face->n.across + sign);
  const Axis *along = &mesh->axis[c];
  for (int way = -1; way <= 1; way += 2) {
    const double from = along->face[face->n.along], width = along->width[face->n.along - (way < 0)];
    const Hit theirs = cast_ray(mesh, c, 2 * next + 1, from, way);
    if (theirs.distance < 0.5 * width) {
      const double own =
          qs_min(cast_ray(mesh, c, 2 * face->n.across + 1, from, way).distance, 2 * width);
      const double share = own > 4 * theirs.distance ? 1 - 4 * theirs.distance / own : 0;
      add_wall(mesh, face, walls, share * conductance, theirs, 0,
               face->at + 0.5 * sign * face->height);
    }
  }
}

QS_INLINE double conductance_across(const Mesh *mesh, const CutFace *face, int sign,
                                    WallSum *walls) {
  const int c = face->c, next = face->n.across + sign;
  const Axis *across = &mesh->axis[1 - c];
  const double length = mesh->axis[c].gap[face->n.along];
  const FaceCut other = neighbour_cut(mesh, c, face->n, 0, sign);
  if ((sign > 0 ? face->cut.high : face->cut.low) == 0) {
    if (across->width[next] == 0) {
      const bool dirichlet = mesh->sides[2 * (1 - c) + (sign > 0)].dirichlet[face->n.along];
      return dirichlet ? length / (0.5 * face->open * face->height) : 0;
    }
    if (other.low < 1 && (sign > 0 ? other.low : other.high) == 0) {
      const double half = 0.5 * face->open * face->height;
      const double conductance = length / (half + 0.5 * open_share(other) * across->width[next]);
      if (face->open == 1 && open_share(other) == 1) {
        add_corner(mesh, face, sign, length / half - conductance, walls);
      }
      return conductance;
    }
  }
  /* A face that a thin part has closed may have no solid on its own line. */
  Hit hit = wall_across(mesh, face, sign);
  const double farthest = 0.5 * face->open * face->height + across->width[next];
  if (hit.distance > farthest) {
    hit = (Hit){farthest, sign > 0 ? other.low_body : other.high_body, NO_BODY};
  }
  add_wall(mesh, face, walls, length / hit.distance, hit, 0, face->at + sign * hit.distance);
  return 0;
}

/* The wall towards the next node along. For a face with one open end it is found by the slope up to
 * the next face, or, if that is closed, from that end's line, where a flat wall is twice as far. A
 * whole face sees it on its own line, or, where the next face is mostly open, by the slope up to
 * that face. The two agree for a flat wall, and their blend does not jump as a corner passes the
 * line. */
QS_INLINE Hit wall_along(const Mesh *mesh, const CutFace *face, FaceCut next, int sign) {
  const int end = (face->cut.low > 0) - (face->cut.high > 0), line = 2 * face->n.across + 1;
  const Axis *along = &mesh->axis[face->c];
  const double from = along->face[face->n.along], width = along->width[face->n.along - (sign < 0)];
  if (end != 0 && next.low < 1 && end == (next.low > 0) - (next.high > 0)) {
    const Hit wall = end_of_face(mesh, face, sign, -end);
    return (Hit){0.5 * width * face->open / (face->open - open_share(next)), wall.body, wall.twin};
  }
  Hit hit = cast_ray(mesh, face->c, line + end, from, sign);
  hit.distance *= end != 0 ? 0.5 : 1;
  if (face->open == 1 && next.low < 1 && (next.low == 0 || next.high == 0)) {
    const Hit foot = cast_ray(mesh, face->c, line + (next.low > 0 ? -1 : 1), from, sign);
    const double start = qs_min(foot.distance, width), open = open_share(next),
                 trust = qs_min(2 * open, 1);
    const double sloped = start + (width - start) * 0.5 / (1 - open);
    const double distance =
        1 / (trust / sloped + (1 - trust) / qs_max(hit.distance, NEAREST_WALL * width));
    hit = end_of_face(mesh, face, sign, next.low > 0 ? -1 : 1);
    hit.distance = distance;
  }
  return hit;
}

QS_INLINE double conductance_along(const Mesh *mesh, const CutFace *face, int sign,
                                   WallSum *walls) {
  const int c = face->c;
  const double width = mesh->axis[c].width[face->n.along - (sign < 0)];
  if (width == 0) {
    return 0;
  }
  const FaceCut other = neighbour_cut(mesh, c, face->n, sign, 0);
  const double shared = qs_min(face->open, open_share(other));
  if (shared < face->open) {
    Hit hit = wall_along(mesh, face, other, sign);
    if (other.low == 1 && hit.distance > 2 * width) {
      hit = (Hit){2 * width, other.low_body, NO_BODY};
    }
    hit.distance = qs_max(hit.distance, NEAREST_WALL * width);
    add_wall(mesh, face, walls, face->height * (face->open - shared) / hit.distance, hit,
             sign * hit.distance, face->at);
  }
  /* The neighbour lies nearer to the wall across, or farther from it, than this node. */
  const double conductance = shared * face->height / width;
  const double rise = (centroid_offset(other) - centroid_offset(face->cut)) * face->height;
  if (conductance > 0 && rise != 0 && (face->cut.low == 0 || face->cut.high == 0)) {
    const int towards = face->cut.low > 0 ? -1 : face->cut.high > 0 ? 1 : rise > 0 ? -1 : 1;
    const Hit hit = wall_across(mesh, face, towards);
    add_wall(mesh, face, walls, -conductance * rise * towards / hit.distance, hit, 0,
             face->at + towards * hit.distance);
  }
  return conductance;
}

QS_INLINE void add_closed_end(const Mesh *mesh, const CutFace *face, int sign, WallTerms *terms) {
  const double share = (double)(sign > 0 ? face->cut.high : face->cut.low);
  const double at =
      mesh->axis[1 - face->c].centre[face->n.across] + 0.5 * sign * (1 - share) * face->height;
  if (share > 0) {
    add_term(mesh, face, terms, CLOSED_SHARE, share, end_of_face(mesh, face, 0, sign), 0, at);
  }
}

QS_INLINE Shares shares_of_node(const Mesh *mesh, const CutNode *node, const CutFace *face,
                                const WallSum *walls) {
  Shares weights = {0};
  if (face->open == 0) {
    weights = shares_of_closed_face(mesh, face->c, node->i, node->j);
  } else {
    add_hit(&weights, end_of_face(mesh, face, 0, -1), (double)face->cut.low);
    add_hit(&weights, end_of_face(mesh, face, 0, 1), (double)face->cut.high);
    merge_shares(&weights, &walls->shares, face->open);
  }
  if (weights.count == 0) {
    weights = shares_of_stencil(mesh, face->c, node->i, node->j);
  }
  return normalised(&weights);
}

QS_INLINE void remember_foot(const Mesh *mesh, const EmbeddedBoundary *bodies, CutNode *node) {
  const int body = node->shares.body[0], c = node->component;
  if (node->shares.count == 1 && bodies->models[body].has_surface) {
    const double at[2] = {node_position(mesh, c, 0, node->i, node->j),
                          node_position(mesh, c, 1, node->i, node->j)};
    double point[2] = {0, 0}, nearest[2] = {0, 0};
    const Foot foot = foot_from_hint(mesh, bodies, body, at, NO_HINT, point);
    point_in_image(mesh, &bodies->poses[body], NEAREST_IMAGE, at, nearest);
    const double apart = hypot(point[0] - nearest[0], point[1] - nearest[1]);
    node->foot = apart < bodies->models[body].cell ? foot.edge : NO_HINT;
  }
}

QS_INLINE void take_wall_velocities(const Mesh *mesh, const EmbeddedBoundary *bodies,
                                    const WallTerms *terms, CutNode *node) {
  const int c = node->component;
  double sums[WALL_ROLES] = {0, 0, 0};
  for (const WallTerm *term = terms->items; term < terms->items + terms->count; term++) {
    const int count = 1 + (term->bodies[1] != NO_BODY);
    double velocity = 0;
    for (int k = 0; k < count; k++) {
      velocity += wall_velocity(mesh, bodies, term->bodies[k], c, term->at, node->foot) / count;
    }
    sums[term->role] += term->weight * velocity;
  }
  const WallMotion motion = shared_motion(mesh, bodies, &node->shares, node);
  node->wall_rhs =
      (sums[CONDUCTANCE] + terms->kept * sums[NEGATIVE_CONDUCTANCE]) * girth(mesh, c, node->j);
  node->solid_flow = node->sharp_solid_flow =
      node->open > 0 ? sums[CLOSED_SHARE] : motion.velocity[c];
  node->velocity = motion.velocity[c];
  node->carrier[0] = motion.carrier[0];
  node->carrier[1] = motion.carrier[1];
  node->acceleration = motion.acceleration[c];
  node->passing[0] = motion.passing[c];
  node->passing[1] = 0;
  node->with_wall = node->solid_flow + node->open * motion.velocity[c];
}

QS_INLINE void find_conductances(const Mesh *mesh, const EmbeddedBoundary *bodies, int k) {
  if (k >= bodies->tally->node_count) {
    return;
  }
  CutNode *node = &mesh->cuts.nodes[k];
  const int c = node->component;
  const Node n = node_of(mesh, c, node->i, node->j);
  const Axis *across = &mesh->axis[1 - c];
  const FaceCut cut = neighbour_cut(mesh, c, n, 0, 0);
  const double height = across->width[n.across];
  const CutFace face = {
      c, n, cut, open_share(cut), height, across->centre[n.across] + centroid_offset(cut) * height};
  WallSum walls;
  walls.conductance[0] = walls.conductance[1] = 0;
  walls.shares = (Shares){0};
  walls.terms.count = 0;
  Faces conductances = {0, 0, 0, 0};
  if (face.open > 0) {
    conductances.behind = conductance_along(mesh, &face, -1, &walls);
    conductances.ahead = conductance_along(mesh, &face, 1, &walls);
    conductances.below = conductance_across(mesh, &face, -1, &walls);
    conductances.above = conductance_across(mesh, &face, 1, &walls);
    add_closed_end(mesh, &face, -1, &walls.terms);
    add_closed_end(mesh, &face, 1, &walls.terms);
  }
  /* At a sharp corner the negative conductances could outweigh the rest. */
  const double kept = walls.terms.kept =
      walls.conductance[1] < 0 ? qs_min(-walls.conductance[0] / walls.conductance[1], 1) : 0;
  node->open = node->fixed_open = face.open;
  node->offset[c] = node->offset_velocity = 0;
  node->offset[1 - c] = centroid_offset(cut);
  node->conductances = faces_times(conductances, girths_round(mesh, c, n));
  node->wall = (walls.conductance[0] + kept * walls.conductance[1]) * girth(mesh, c, node->j);
  node->shares = shares_of_node(mesh, node, &face, &walls);
  node->lag = (Faces){0, 0, 0, 0};
  if (bodies->wall_terms) {
    bodies->wall_terms[k] = walls.terms;
    remember_foot(mesh, bodies, node);
  }
  take_wall_velocities(mesh, bodies, &walls.terms, node);
}

/* For walls that stay where they are, while their velocities change. */
QS_INLINE void renew_wall_velocities(const Mesh *mesh, const EmbeddedBoundary *bodies, int k) {
  take_wall_velocities(mesh, bodies, &bodies->wall_terms[k], &mesh->cuts.nodes[k]);
}
