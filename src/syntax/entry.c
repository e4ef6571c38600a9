#include "syntax/entry.h"

#include "syntax/code_blocks.h"
#include "syntax/outline.h"

/* As in Python's own shell, a definition lasts until an empty line. */
static bool awaits_python(const CodeBlocks *blocks, Str lines)
{
    Str code = blocks->count ? span_text(blocks->items[blocks->count - 1].code) : STR_EMPTY;
    return code.size && str_end(code) == str_end(lines) && !str_ends_with(lines, "\n\n") &&
           !str_starts_with(code, "import") && !str_starts_with(code, "from");
}

static bool ends_with_line(const Outline *outline)
{
    static const char *const starts[] = {"%", "\\", "dump", "describe"};
    bool ends = outline->command != COMMAND_NONE;
    for (size_t i = 0; i < LENGTH(starts); i++)
        ends |= token_is(outline->first, starts[i]);
    return ends;
}

static bool ends_statement(const Source *source)
{
    Outline outline = {span_of(source, 0, source->text.size)};
    int depth = 0;
    bool ends = true;
    for (Token token; (token = outline_next(&outline)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_UNCLOSED)
            return *token.text.data == '\'';
        depth += token_is(token, "{") - token_is(token, "}");
        ends = token_is(token, ";") || (token_is(token, "}") && !outline.open_count) ||
               ends_with_line(&outline);
    }
    return ends && depth <= 0;
}

bool entry_is_complete(Str lines)
{
    Arena arena = {0};
    CodeBlocks blocks = {0};
    const Source *written = source_new(&arena, "", lines),
                 *rest = code_blocks_extract(&arena, written, &blocks, &(Error){0});
    bool complete = rest && !awaits_python(&blocks, written->text) && ends_statement(rest);
    arena_free(&arena);
    return complete;
}
