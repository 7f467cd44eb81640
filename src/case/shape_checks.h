/* What the builders of shapes share. */
#pragma once

#include "case/reader.h"

enum { MAX_POLYGON_POINTS = 20000 };

void read_size(Reader *reader, const Setting *setting, double size[2]);

/* Closes the outline's last loop, checks all of them, and orients them. */
void check_polygon(Reader *reader, const Setting *setting, Outline *outline);
