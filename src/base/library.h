/* Shared libraries that take too long to load for every run, and so are opened on first use. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *file;    /* as dlopen() takes it */
    const char *purpose; /* ends "..., which is needed for" */
    const char *const *symbols;
    size_t symbol_count;
    void *addresses;     /* a struct with a pointer for each symbol, in their order */
    void (*start)(void); /* runs once, when they have been found; may be NULL */
    _Atomic bool is_open;
} Library;

/* For a list of symbols in the form X(first) X(second): their pointers, and their names, after any
 * renaming by the library's header. */
#define LIBRARY_POINTER(symbol) __typeof__(symbol) *(symbol);
#define LIBRARY_SYMBOL(symbol) LIBRARY_QUOTED(symbol),
#define LIBRARY_QUOTED(symbol) #symbol

/* Any thread may call this, and once it has succeeded it costs next to nothing. */
MUST_USE bool library_open(Library *library, Error *error);
