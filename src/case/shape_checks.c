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
  const int crossing = find_self_crossing(outline);
  if (crossing >= 0) {
    refuse(reader, setting, "the outline crosses or touches itself, on the edge from (%g, %g)",
           outline->vertices[crossing].at[0], outline->vertices[crossing].at[1]);
  } else if (moments_of(outline).area == 0) {
    refuse(reader, setting, "needs at least three points that enclose an area");
  }
  make_anticlockwise(outline);
}
