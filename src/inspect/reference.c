#include "inspect/reference.h"

#include "functions/function.h"

#include <stdlib.h>
#include <strings.h>

static const char introduction[] =
    "# Functions\n\n"
    "`trotter -functions` prints this page, and `make docs` writes it.\n\n"
    "Names are case sensitive. Numbers widen to fit a form (int, long, float, double), and "
    "untyped\n"
    "values are cast. A call that fits no form is refused before any data is read.\n\n"
    "| In a form | Means |\n"
    "| --- | --- |\n"
    "| `any` | a value of any type |\n"
    "| `{long, double}` | a bag of tuples with these fields |\n"
    "| `int?` | may be left out |\n"
    "| `int...` | may come any number of times |\n"
    "| `-> ?` | the type of the result depends on the arguments or on DEFINE |\n";

/* A name belongs to the last library whose package it starts with. */
static const struct {
    const char *title, *package;
} libraries[] = {
    {"Built in", ""},
    {"Piggybank", PIGGYBANK},
    {"DataFu", "datafu.pig."},
};

typedef struct {
    size_t library;
    const char *heading, *name; /* without the library's package */
    const Function *function;
    size_t order;
} Entry;

typedef LIST(Entry) Entries;

static int compare_sections(const Entry *a, const Entry *b)
{
    return a->library != b->library ? (int)a->library - (int)b->library
                                    : strcmp(a->heading, b->heading);
}

static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    int order = compare_sections(a, b);
    order = order ? order : strcasecmp(a->name, b->name);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : (int)a->order - (int)b->order;
}

static bool add_family(Arena *arena, const Function *family, Entries *entries, Error *error)
{
    const Function *end = family;
    while (end->name)
        end++;
    for (const Function *row = family; row < end; row++) {
        if (!function_check_signature(arena, row, error))
            return false;
        size_t library = LENGTH(libraries) - 1;
        while (!str_starts_with(str_of(row->name), libraries[library].package))
            library--;
        Entry entry = {library, end->summary ? end->summary : "Other",
                       row->name + strlen(libraries[library].package), row, entries->count};
        for (size_t i = 0; !row->summary && i < entries->count; i++) /* a form in another family */
            if (strcmp(entries->items[i].function->name, row->name) == 0)
                entry.heading = entries->items[i].heading;
        LIST_ADD(arena, *entries, entry);
    }
    return true;
}

static void print_headings(const Entry *entry, const Entry *previous, Buffer *out)
{
    if (!previous || previous->library != entry->library) {
        const char *package = libraries[entry->library].package;
        buffer_printf(out, "\n## %s\n", libraries[entry->library].title);
        if (*package)
            buffer_printf(out, "\nPut `%s` before each name. No jar is needed.\n", package);
    }
    if (!previous || compare_sections(previous, entry))
        buffer_printf(out, "\n### %s\n\n| Name | Forms | Summary |\n| --- | --- | --- |\n",
                      entry->heading);
}

/* Prints the forms of one name, and returns the entry after them. */
static const Entry *print_row(const Entry *first, const Entry *end, Buffer *out)
{
    const char *summary = NULL;
    const Entry *entry = first;
    buffer_printf(out, "| `%s` | ", first->name);
    for (; entry < end && strcmp(entry->function->name, first->function->name) == 0; entry++) {
        buffer_printf(out, "%s`%s`", entry == first ? "" : "<br>", entry->function->signature);
        summary = summary ? summary : entry->function->summary;
    }
    buffer_add_text(out, " | ");
    for (const char *c = summary; c && *c; c++) {
        if (*c == '|')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *c);
    }
    buffer_add_text(out, " |\n");
    return entry;
}

bool reference_print(Arena *arena, Buffer *out, Error *error)
{
    Entries entries = {0};
    for (const Function *const *family = builtin_families; *family; family++)
        if (!add_family(arena, *family, &entries, error))
            return false;
    assert(entries.items);
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    buffer_add_text(out, introduction);
    const Entry *end = entries.items + entries.count;
    for (const Entry *entry = entries.items, *previous = NULL; entry < end;
         entry = print_row(entry, end, out)) {
        print_headings(entry, previous, out);
        previous = entry;
    }
    return true;
}
