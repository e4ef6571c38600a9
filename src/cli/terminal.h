/* The shell's side of the terminal, on libedit: prompts, history and completion. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

MUST_USE bool terminal_open(Error *error);
/* See SessionOptions.read_entry. */
bool terminal_read(Arena *arena, const Strings *words, Str *entry);
