/* Finds the code in other languages that a script carries: blocks from #C to #ENDC and the like,
 * and Python statements that stand between Pig's. This comes before parameters are substituted,
 * since they mean nothing in code. */
#pragma once

#include "base/error.h"

typedef enum {
    LANGUAGE_PYTHON,
    LANGUAGE_C,
    LANGUAGE_CS,
    LANGUAGE_JAVA,
    LANGUAGE_RUBY,
    LANGUAGE_JS,
    LANGUAGE_COUNT
} Language;

typedef struct {
    Language language;
    Span code; /* whole lines, without the marks round them */
} CodeBlock;

typedef LIST(CodeBlock) CodeBlocks;

/* Adds the blocks in order, and returns the script with a `;` in place of each. NULL on failure. */
const Source *code_blocks_extract(Arena *arena, const Source *script, CodeBlocks *blocks,
                                  Error *error);
