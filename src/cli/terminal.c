#include "cli/terminal.h"

#include "base/library.h"
#include "cli/signals.h"
#include "syntax/entry.h"
#include "syntax/outline.h"

#include <errno.h>
#include <glib.h>
#include <glob.h>
#include <histedit.h>
#include <locale.h>

// clang-format off
#define EDIT_FUNCTIONS(X) \
    X(el_gets) X(el_init) X(el_insertstr) X(el_line) X(el_set) X(el_source) \
    X(history) X(history_init)
// clang-format on

static struct {
    EDIT_FUNCTIONS(LIBRARY_POINTER)
} edit;

/* There is one terminal, which lasts as long as the process. */
static struct {
    EditLine *editor;
    History *lines;
    char *history_path;
    const char *prompt;
    const Strings *words;
} terminal;

static const char *prompt(EditLine *editor) { return terminal.prompt; }

/* ---- Completion ---- */

static void offer(Arena *arena, Strings *found, const char *typed, const char *word)
{
    bool is_new = str_starts_with(str_of(word), typed);
    for (size_t i = 0; i < found->count && is_new; i++)
        is_new = strcmp(found->items[i], word) != 0;
    if (is_new)
        LIST_ADD(arena, *found, str_to_c(arena, str_of(word)));
}

static void offer_keywords(Arena *arena, Strings *found, const char *typed,
                           const char *const *keywords, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *capitals = g_ascii_strup(keywords[i], -1);
        offer(arena, found, typed, keywords[i]);
        offer(arena, found, typed, capitals);
        g_free(capitals);
    }
}

static void offer_words(Arena *arena, Strings *found, const char *typed)
{
    static const char *const unreserved[] = {"describe", "dump", "select", "while"};
    for (size_t i = 0; i < terminal.words->count; i++)
        offer(arena, found, typed, terminal.words->items[i]);
    offer_keywords(arena, found, typed, reserved_words, reserved_word_count);
    offer_keywords(arena, found, typed, command_names + 1, COMMAND_COUNT - 1);
    offer_keywords(arena, found, typed, unreserved, LENGTH(unreserved));
}

static void offer_paths(Arena *arena, Strings *found, const char *typed)
{
    glob_t paths;
    if (glob(arena_printf(arena, "%s*", typed), GLOB_MARK, NULL, &paths) == 0)
        for (size_t i = 0; i < paths.gl_pathc; i++)
            offer(arena, found, typed, paths.gl_pathv[i]);
    globfree(&paths);
}

/* A path stands in quotes, or after a command that takes no relation. */
static bool expects_path(Arena *arena, Str before)
{
    size_t quote_count = 0;
    for (size_t i = 0; i < before.size; i++)
        quote_count += before.data[i] == '\'';
    Token first = token_at(source_new(arena, "", str_of(str_to_c(arena, before))), 0);
    CommandKind command = command_at(first);
    return quote_count % 2 || (command && command != COMMAND_EXPLAIN &&
                               command != COMMAND_ILLUSTRATE && token_end(first) < before.size);
}

static unsigned char complete(EditLine *editor, int key)
{
    Arena arena = {0};
    const LineInfo *line = edit.el_line(editor);
    const char *start = line->cursor;
    bool is_path = expects_path(&arena, str_between(line->buffer, line->cursor));
    while (start > line->buffer &&
           (is_path ? !strchr(" '", start[-1]) : is_word_character(start[-1])))
        start--;
    const char *typed = str_to_c(&arena, str_between(start, line->cursor));
    Strings found = {0};
    if (is_path)
        offer_paths(&arena, &found, typed);
    else if (*typed)
        offer_words(&arena, &found, typed);
    else
        edit.el_insertstr(editor, "    ");
    Str shared = found.count ? str_from(str_of(found.items[0]), strlen(typed)) : STR_EMPTY;
    for (size_t i = 1; i < found.count; i++)
        while (strncmp(shared.data, found.items[i] + strlen(typed), shared.size) != 0)
            shared.size--;
    if (shared.size)
        edit.el_insertstr(editor, str_to_c(&arena, shared));
    bool lists = found.count > 1 && !shared.size;
    for (size_t i = 0; lists && i < found.count; i++)
        fprintf(stderr, "%s%s%s", i ? "  " : "\n", found.items[i], i + 1 < found.count ? "" : "\n");
    arena_free(&arena);
    return lists ? CC_REDISPLAY : CC_REFRESH;
}

/* ---- Lines ---- */

bool terminal_open(Error *error)
{
    enum { REMEMBERED_LINES = 1000 };
    static const char *const symbols[] = {EDIT_FUNCTIONS(LIBRARY_SYMBOL)};
    static Library library = {"libedit.so.2", "the shell", symbols, LENGTH(symbols), &edit};
    if (!library_open(&library, error))
        return false;
    setlocale(LC_CTYPE, "");
    HistEvent event;
    terminal.lines = edit.history_init();
    terminal.history_path = g_build_filename(g_get_home_dir(), ".trotter_history", NULL);
    edit.history(terminal.lines, &event, H_SETSIZE, REMEMBERED_LINES);
    edit.history(terminal.lines, &event, H_SETUNIQUE, 1);
    edit.history(terminal.lines, &event, H_LOAD, terminal.history_path);
    EditLine *editor = terminal.editor = edit.el_init("trotter", stdin, stderr, stderr);
    edit.el_set(editor, EL_EDITOR, "emacs");
    edit.el_set(editor, EL_PROMPT, prompt);
    edit.el_set(editor, EL_HIST, edit.history, terminal.lines);
    edit.el_set(editor, EL_ADDFN, "complete", "Complete a name or a path", complete);
    edit.el_set(editor, EL_BIND, "^I", "complete", NULL);
    edit.el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    edit.el_source(editor, NULL);
    signals_only_interrupt();
    return true;
}

static void remember(const char *line)
{
    HistEvent event;
    char *text = g_strchomp(g_strdup(line));
    if (*text) {
        edit.history(terminal.lines, &event, H_ENTER, text);
        edit.history(terminal.lines, &event, H_SAVE, terminal.history_path);
    }
    g_free(text);
}

bool terminal_read(Arena *arena, const Strings *words, Str *entry)
{
    Buffer lines = {0};
    terminal.words = words;
    do {
        int size;
        terminal.prompt = lines.size ? ">> " : "grunt> ";
        signals_resume();
        const char *line = edit.el_gets(terminal.editor, &size);
        if (line) {
            remember(line);
            buffer_add_text(&lines, line);
            continue;
        }
        bool is_dropped = size < 0 && errno == EINTR;
        fputc('\n', stderr);
        buffer_free(&lines);
        lines = (Buffer){0};
        if (!is_dropped)
            return false;
    } while (!lines.size || !entry_is_complete(str_of(str_to_c(arena, buffer_str(&lines)))));
    *entry = buffer_finish(&lines, arena);
    return true;
}
