#include "io/render/layout.h"

enum { WIDEST = 1100, TALLEST = 600, BAR_WIDTH = 440, BAR_HEIGHT = 16, BAR_FROM_BOTTOM = 78 };
enum { LEFT_MARGIN = 104, RIGHT_MARGIN = 44, TOP_MARGIN = 42, BOTTOM_MARGIN = 142 };

static int pixels(double length) {
  return (int)qs_max(round(length), 1);
}

static Area centred(const Layout *layout, int top, double width, double height) {
  const double zoom = layout->zoom;
  const double middle = (layout->width + zoom * (LEFT_MARGIN - RIGHT_MARGIN)) / 2;
  return (Area){pixels(middle - zoom * width / 2), top, pixels(zoom * width),
                pixels(zoom * height)};
}

/* Video encoders want even sides. */
Layout lay_out(const PictureChoice *choice) {
  const double scale = qs_min(WIDEST / window_side(choice, 0), TALLEST / window_side(choice, 1));
  const double width = scale * window_side(choice, 0), height = scale * window_side(choice, 1);
  const int natural = 2 * pixels((LEFT_MARGIN + qs_max(width, BAR_WIDTH + 40) + RIGHT_MARGIN) / 2);
  Layout layout = {.width = choice->width > 0 ? choice->width : natural};
  const double zoom = layout.zoom = layout.width / (double)natural;
  layout.height = 2 * pixels(zoom * (TOP_MARGIN + height + BOTTOM_MARGIN) / 2);
  layout.field = centred(&layout, pixels(zoom * TOP_MARGIN), width, height);
  layout.bar =
      centred(&layout, layout.height - pixels(zoom * BAR_FROM_BOTTOM), BAR_WIDTH, BAR_HEIGHT);
  return layout;
}
