/* The shapes of bodies. To add one, write its builder and list it in shapes.c. */
#pragma once

#include "case/shape_checks.h"

/* Checks the group against its shape's settings and `others`, and builds the outline, relative to
 * the centre and turned by its angle. */
void read_shape(Reader *reader, const Setting *group, const char *const *others, Shape *shape);

/* Each gives the outline relative to the centre, before the turn. */
void build_airfoil(Reader *reader, const Setting *group, Shape *shape);
void build_polygon(Reader *reader, const Setting *group, Shape *shape);
void build_image(Reader *reader, const Setting *group, Shape *shape);
