/* ILLUSTRATE: a few rows after each step of a plan. It stores nothing. */
#pragma once

#include "plan/node.h"

/* `outputs` are nodes of `script`. */
MUST_USE bool illustrate(const Graph *script, const Nodes *outputs, const Settings *settings,
                         Buffer *out, Error *error);
