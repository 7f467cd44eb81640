/* Line charts as SVG, two to a row. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { MAX_CHARTS = 24, MAX_SERIES = 6 };
enum { CHART_WIDTH = 424, CHART_HEIGHT = 190 }; /* within the axes, in pixels */

typedef struct {
  double x, y;
} ChartPoint;

typedef struct {
  const char *name;
  int count;
  ChartPoint *points;
  bool scattered; /* dots, and no line */
} Series;

typedef struct {
  const char *title;
  const char *x_label; /* NULL for the time */
  bool marks_points;
  double shaded_span; /* at the end of the x range; or zero */
  const char *shade;  /* what that is, in a word */
  double x_range[2], y_range[2];
  int count, left_out;
  Series series[MAX_SERIES];
} Chart;

typedef struct {
  int count;
  Chart items[MAX_CHARTS];
} Charts;

/* NULL if there is none of this title. */
Chart *find_chart(Charts *charts, const char *title);

/* A new series in the chart of this title, which is added if need be. NULL if there is no room. */
Series *add_series(Charts *charts, const char *title, const char *name);

/* Of the x or the y of the points from some x on. Without any, the first exceeds the second. */
void find_extremes(const Chart *chart, bool of_y, double from, double range[2]);

void add_margins(double range[2]);

/* A TextWriter of Charts. */
void write_charts(FILE *file, const void *subject);
