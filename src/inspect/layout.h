/* Lays out a graph without cycles from top to bottom, in layers of boxes of one width. No line
 * passes through a box. */
#pragma once

#include "base/arena.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    double height;
    Point corner; /* the top left one, which the layout sets */
} Box;

/* From one box to a later one, by their numbers. */
typedef struct {
    size_t from, to;
    /* Set by the layout. Each pair is a straight stretch down, and a curve leads to the next. */
    LIST(Point) points;
} Link;

typedef struct {
    double box_width;
    LIST(Box) boxes;
    LIST(Link) links;
    Point size; /* of the whole, which the layout sets */
} Layout;

/* False if the graph is too large to be of use as a picture. */
MUST_USE bool layout_arrange(Arena *arena, Layout *layout);
