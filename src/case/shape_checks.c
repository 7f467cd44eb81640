#include "case/shape_checks.h"

void read_size(Reader *reader, const Setting *setting, double size[2]) {
  size[0] = size[1] = 1;
  as_pair(reader, setting, size);
  if (!(size[0] > 0 && size[1] > 0)) {
    refuse(reader, setting, "both must be positive, not (%g, %g)", size[0], size[1]);
  }
}

void check_polygon(Reader *reader, const Setting *setting, Outline *outline) {
  close_loop(outline);
  if (outline->count > MAX_POLYGON_POINTS) {
    refuse(reader, setting, "has more than the limit of %d points", MAX_POLYGON_POINTS);
    return;
  }
  const int crossing = find_self_crossing(outline), flat = find_flat_loop(outline);
  if (crossing >= 0) {
    const bool several = outline->vertices[outline->count - 1].next > 0;
    refuse(reader, setting, "the outline crosses or touches itself, on the edge from (%g, %g)%s",
           outline->vertices[crossing].at[0], outline->vertices[crossing].at[1],
           several ? "; loops that meet must be merged, or be shapes of their own" : "");
  } else if (outline->count == 0) {
    refuse(reader, setting, "needs at least three points that enclose an area");
  } else if (flat >= 0) {
    refuse(reader, setting,
           "needs at least three points that enclose an area, in the loop from (%g, %g)",
           outline->vertices[flat].at[0], outline->vertices[flat].at[1]);
  }
  orient_loops(outline);
}
