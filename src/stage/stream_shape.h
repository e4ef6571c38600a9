/* How a STREAM shares its rows among copies of its command. It depends on the script and the sizes
 * of its files alone, so any number of threads gives the same result. */
#pragma once

#include "stage/stage.h"

typedef struct {
    size_t copy_count;   /* at most; never more than Pig would start */
    size_t source_count; /* that give it rows one after another, through UNIONs */
    /* Its rows meet others in a UNION, where their order would show when the command wrote them. So
     * it gives none until its input has ended. */
    bool holds_output;
} StreamShape;

/* For a plan that has been cut into stages. */
StreamShape stream_shape(const RunPlan *plan, const Node *stream, const Settings *settings);
