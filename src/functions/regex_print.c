/* Writes a tree in PCRE2's syntax, using only constructs that mean the same under any options. */
#include "functions/regex_tree.h"

#include "base/buffer.h"

#define WORD "[\\p{L}\\p{Nd}\\p{Mn}_]"

enum { MOST_FORMS = 1000 };

typedef struct {
    Arena *arena;
    bool for_ascii;
    bool is_beyond_pcre2;
    Buffer out;
} Printer;

typedef LIST(const char *) Forms;

static void print_node(Printer *printer, const RegexNode *node);

static void print_ascii_set(Buffer *out, UInt128 members)
{
    if (members == 0 || members == ALL_ASCII) {
        buffer_add_text(out, members ? "(?s:.)" : "[^\\s\\S]");
        return;
    }
    /* PCRE2 has faster code for one character, and for all but one. */
    bool negated = members >> 127;
    members = negated ? ~members : members;
    buffer_add_text(out, negated ? "[^" : "[");
    for (unsigned first = 0, last; first < 128; first = last + 1) {
        last = first;
        if (!(members >> first & 1))
            continue;
        while (members >> (last + 1) & 1)
            last++;
        buffer_printf(out, first == last ? "\\x%02x" : "\\x%02x-\\x%02x", first, last);
    }
    buffer_add_byte(out, ']');
}

static void print_text(Printer *printer, const char *text)
{
    for (; *text; text++) {
        if (*text != '%')
            buffer_add_byte(&printer->out, *text);
        else if (*++text == 'L')
            buffer_add_text(&printer->out,
                            printer->for_ascii ? "[\\n\\r]" : "[\\n\\r\\x85\\x{2028}\\x{2029}]");
        else
            buffer_add_text(&printer->out, printer->for_ascii ? "\\b"
                                                              : "(?(?<=" WORD ")(?!" WORD
                                                                ")|(?=" WORD "))");
    }
}

static const char *printed(Printer *printer, const RegexNode *node)
{
    Printer inner = {printer->arena, printer->for_ascii};
    print_node(&inner, node);
    printer->is_beyond_pcre2 |= inner.is_beyond_pcre2;
    return buffer_finish(&inner.out, printer->arena).data;
}

bool node_has_captures(const RegexNode *node)
{
    for (size_t i = 0; i < node->children.count; i++)
        if (node_has_captures(node->children.items[i]))
            return true;
    return node->kind == REGEX_CAPTURE;
}

static void add_products(Printer *printer, Forms *forms, Forms starts, Forms ends)
{
    printer->is_beyond_pcre2 |= forms->count + starts.count * ends.count > MOST_FORMS;
    for (size_t i = 0; i < starts.count * ends.count && !printer->is_beyond_pcre2; i++)
        LIST_ADD(printer->arena, *forms,
                 arena_printf(printer->arena, "%s%s", starts.items[i / ends.count],
                              ends.items[i % ends.count]));
}

/* PCRE2 looks behind only for a fixed length, so this lists patterns of fixed length that together
 * match what the node does. A repeat at the far end need only be there its least number of times.
 */
static Forms fixed_forms(Printer *printer, const RegexNode *node, bool is_first)
{
    static const char *no_text = "";
    const Forms nothing = {&no_text, 1, 1};
    Forms forms = {0}, so_far = nothing;
    RegexNode *const *children = node->children.items;
    if (node->kind == REGEX_CHOICE || node->kind == REGEX_CAPTURE) {
        for (size_t i = 0; i < node->children.count; i++)
            add_products(printer, &forms, nothing, fixed_forms(printer, children[i], is_first));
    } else if (node->kind == REGEX_SEQUENCE) {
        for (size_t i = 0; i < node->children.count; i++, so_far = forms, forms = (Forms){0})
            add_products(printer, &forms, so_far,
                         fixed_forms(printer, children[i], is_first && !i));
        return so_far;
    } else if (node->kind == REGEX_REPEAT) {
        Forms once = fixed_forms(printer, children[0], false);
        uint32_t most = is_first ? node->least : node->most;
        printer->is_beyond_pcre2 |= most > MOST_FORMS;
        for (uint32_t count = 0; !printer->is_beyond_pcre2; count++) {
            Forms longer = {0};
            if (count >= node->least)
                add_products(printer, &forms, nothing, so_far);
            if (count == most)
                break;
            add_products(printer, &longer, so_far, once);
            so_far = longer;
        }
    } else {
        LIST_ADD(printer->arena, forms, printed(printer, node));
    }
    return forms;
}

static void print_behind(Printer *printer, const RegexNode *node)
{
    const RegexNode *body = node->children.items[0];
    Forms forms = fixed_forms(printer, body, true);
    buffer_printf(&printer->out, "%s(?<=", node->text);
    if (node_has_captures(body)) { /* Copies would change the numbers of groups. */
        if (forms.count > 1 && body->kind == REGEX_CAPTURE &&
            !node_has_captures(body->children.items[0])) {
            printer->out.size -= strlen("(?<=");
            for (size_t i = 0; i < forms.count; i++)
                buffer_printf(&printer->out, "%s(?<=(%s))", i ? "|" : "(?|", forms.items[i]);
        } else {
            print_node(printer, body);
        }
    } else {
        for (size_t i = 0; i < forms.count; i++)
            buffer_printf(&printer->out, "%s%s", i ? "|" : "", forms.items[i]);
    }
    buffer_add_text(&printer->out, "))");
}

static void print_children(Printer *printer, const char *open, const RegexNode *node)
{
    buffer_add_text(&printer->out, open);
    for (size_t i = 0; i < node->children.count; i++) {
        if (i && node->kind == REGEX_CHOICE)
            buffer_add_byte(&printer->out, '|');
        print_node(printer, node->children.items[i]);
    }
    if (*open)
        buffer_add_byte(&printer->out, ')');
}

static void print_node(Printer *printer, const RegexNode *node)
{
    Buffer *out = &printer->out;
    switch (node->kind) {
    case REGEX_SET:
        if (printer->for_ascii)
            print_ascii_set(out, node->set.ascii);
        else
            buffer_add_text(out, set_pattern(printer->arena, node->set));
        break;
    case REGEX_SEQUENCE: print_children(printer, "", node); break;
    case REGEX_CHOICE: print_children(printer, "(?:", node); break;
    case REGEX_CAPTURE:
    case REGEX_GROUP: print_children(printer, node->text, node); break;
    case REGEX_BEHIND: print_behind(printer, node); break;
    case REGEX_ANCHOR:
    case REGEX_VERBATIM: print_text(printer, node->text); break;
    case REGEX_REPEAT:
        print_children(printer, node->children.items[0]->kind == REGEX_SET ? "" : "(?:", node);
        if (node->most == UNBOUNDED)
            buffer_printf(out, "{%u,}%s", node->least, node->text);
        else
            buffer_printf(out, "{%u,%u}%s", node->least, node->most, node->text);
        break;
    }
}

const char *regex_print(Arena *arena, const RegexNode *root, bool for_ascii, Error *error)
{
    Printer printer = {arena, for_ascii};
    const char *text = printed(&printer, root);
    if (!printer.is_beyond_pcre2)
        return text;
    error_set(error, "it looks behind for more than %d different forms", MOST_FORMS);
    return NULL;
}
