/* An aggregate over a window that slides along each bag, in time linear in the size of the bag. */
#pragma once

#include "functions/function.h"

enum { FRAME_UNBOUNDED = INT32_MAX };

/* How many tuples on either side of the current one are in the window. */
typedef struct {
    uint32_t before, after;
} Frame;

/* The first and last row of the window of `row`, which is in `bag`. */
static inline uint32_t frame_first(Frame frame, Range bag, uint32_t row)
{
    return row - MIN(frame.before, row - bag.start);
}

static inline uint32_t frame_last(Frame frame, Range bag, uint32_t row)
{
    return row + MIN(frame.after, bag.start + bag.size - 1 - row);
}

/* A result for each tuple of the compact `bags`, of which `input` is what the aggregate receives.
 * Returns NULL on failure. */
MUST_USE Vector *frames_aggregate(Context *context, const BoundFunction *function, Frame frame,
                                  const Vector *bags, Vector *input);
