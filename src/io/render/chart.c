#include "io/render/chart.h"

#include "io/escape.h"
#include "io/render/ticks.h"
#include "quadsparse/loops.h"

#include <string.h>

enum { PANEL_WIDTH = 520, PANEL_HEIGHT = 270, LEFT_MARGIN = 76, TOP_MARGIN = 36 };

/* The colours of M. Okabe and K. Ito's "Color universal design" (2008). */
static const char *const colours[MAX_SERIES] = {"#0072b2", "#d55e00", "#009e73",
                                                "#cc79a7", "#e69f00", "#56b4e9"};

Chart *find_chart(Charts *charts, const char *title) {
  for (Chart *chart = charts->items; chart < charts->items + charts->count; chart++) {
    if (strcmp(chart->title, title) == 0) {
      return chart;
    }
  }
  return NULL;
}

Series *add_series(Charts *charts, const char *title, const char *name) {
  Chart *chart = find_chart(charts, title);
  if (!chart && charts->count == MAX_CHARTS) {
    return NULL;
  }
  chart = chart ? chart : &charts->items[charts->count++];
  chart->title = title;
  if (chart->count == MAX_SERIES) {
    chart->left_out++;
    return NULL;
  }
  chart->series[chart->count].name = name;
  return &chart->series[chart->count++];
}

void find_extremes(const Chart *chart, bool of_y, double from, double range[2]) {
  range[0] = INFINITY;
  range[1] = -INFINITY;
  for (const Series *series = chart->series; series < chart->series + chart->count; series++) {
    for (int k = 0; k < series->count; k++) {
      const ChartPoint point = series->points[k];
      if (point.x >= from) {
        range[0] = qs_min(of_y ? point.y : point.x, range[0]);
        range[1] = qs_max(of_y ? point.y : point.x, range[1]);
      }
    }
  }
}

void add_margins(double range[2]) {
  widen_if_flat(range);
  const double margin = 0.05 * (range[1] - range[0]);
  range[0] -= margin;
  range[1] += margin;
}

static void write_axes(FILE *file, const Chart *chart) {
  const Ticks across = choose_ticks(chart->x_range[0], chart->x_range[1], 6),
              up = choose_ticks(chart->y_range[0], chart->y_range[1], 6);
  for (int k = 0; k < across.count; k++) {
    const double x = CHART_WIDTH * across.share[k];
    fprintf(file,
            "<path d='M%.1f 0v%d' stroke='#e2e2e2'/><text x='%.1f' y='%d' "
            "text-anchor='middle'>%s</text>\n",
            x, CHART_HEIGHT, x, CHART_HEIGHT + 17, across.label[k]);
  }
  for (int k = 0; k < up.count; k++) {
    const double y = CHART_HEIGHT * (1 - up.share[k]);
    fprintf(file,
            "<path d='M0 %.1fh%d' stroke='#e2e2e2'/><text x='-6' y='%.1f' "
            "text-anchor='end'>%s</text>\n",
            y, CHART_WIDTH, y + 4, up.label[k]);
  }
  fprintf(file, "<rect width='%d' height='%d' fill='none' stroke='#777'/>\n", CHART_WIDTH,
          CHART_HEIGHT);
  fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>", CHART_WIDTH / 2, CHART_HEIGHT + 35);
  write_markup_text(file, chart->x_label ? chart->x_label : "t");
  fputs("</text>\n", file);
}

static ChartPoint on_page(const Chart *chart, ChartPoint point) {
  const double *x = chart->x_range, *y = chart->y_range;
  return (ChartPoint){CHART_WIDTH * (point.x - x[0]) / (x[1] - x[0]),
                      CHART_HEIGHT * qs_min(qs_max((y[1] - point.y) / (y[1] - y[0]), -100), 100)};
}

static void write_series(FILE *file, const Chart *chart, int which) {
  const Series *series = &chart->series[which];
  fprintf(file, "<polyline stroke-linejoin='round' stroke='%s' points='", colours[which]);
  for (int k = 0; !series->scattered && k < series->count; k++) {
    const ChartPoint at = on_page(chart, series->points[k]);
    fprintf(file, "%.1f,%.1f ", at.x, at.y);
  }
  fputs("'/>\n", file);
  for (int k = 0; (chart->marks_points || series->scattered) && k < series->count; k++) {
    const ChartPoint at = on_page(chart, series->points[k]);
    fprintf(file, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", at.x, at.y, colours[which]);
  }
}

/* The shaded span, and how far a spike goes beyond the axes. */
static void write_notes(FILE *file, const Chart *chart) {
  if (chart->shaded_span > 0) {
    const double share = chart->shaded_span / (chart->x_range[1] - chart->x_range[0]);
    const double width = CHART_WIDTH * qs_min(share, 1);
    fprintf(file,
            "<rect class='%s' x='%.1f' width='%.1f' height='%d' fill='#f6f0dc'/>"
            "<text x='%d' dx='-95' y='%d' font-size='11' fill='#8a7530'>shaded: %s</text>\n",
            chart->shade, CHART_WIDTH - width, width, CHART_HEIGHT, CHART_WIDTH, CHART_HEIGHT + 35,
            chart->shade);
  }
  double all[2];
  find_extremes(chart, true, -INFINITY, all);
  const bool below = all[0]<chart->y_range[0], above = all[1]> chart->y_range[1];
  if (below || above) {
    fprintf(file, "<text y='%d' font-size='11' fill='#666'>off the plot: %.3g", CHART_HEIGHT + 35,
            all[!below]);
    if (below && above) {
      fprintf(file, ", %.3g", all[1]);
    }
    fputs("</text>\n", file);
  }
}

static void write_chart(FILE *file, const Chart *chart) {
  fputs("<text y='-10'><tspan font-weight='bold' font-size='15'>", file);
  write_markup_text(file, chart->title);
  for (int k = 0; k < chart->count; k++) {
    fprintf(file, "</tspan><tspan dx='10' fill='%s'>", colours[k]);
    write_markup_text(file, chart->series[k].name);
  }
  if (chart->left_out > 0) {
    fprintf(file, "</tspan><tspan dx='10'>(and %d more)", chart->left_out);
  }
  fputs("</tspan></text>\n", file);
  write_notes(file, chart);
  write_axes(file, chart);
  fprintf(file, "<svg width='%d' height='%d' fill='none' stroke-width='1.5'>\n", CHART_WIDTH,
          CHART_HEIGHT);
  for (int k = 0; k < chart->count; k++) {
    write_series(file, chart, k);
  }
  fputs("</svg>\n", file);
}

void write_charts(FILE *file, const void *subject) {
  const Charts *charts = subject;
  const int width = 2 * PANEL_WIDTH, height = (charts->count + 1) / 2 * PANEL_HEIGHT;
  fprintf(file,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
          "font-family='sans-serif' font-size='13'>\n"
          "<rect width='100%%' height='100%%' fill='white'/>\n",
          width, height, width, height);
  for (int k = 0; k < charts->count; k++) {
    fprintf(file, "<g transform='translate(%d %d)'>\n", k % 2 * PANEL_WIDTH + LEFT_MARGIN,
            k / 2 * PANEL_HEIGHT + TOP_MARGIN);
    write_chart(file, &charts->items[k]);
    fputs("</g>\n", file);
  }
  fputs("</svg>\n", file);
}
