/* Reads the syntax of java.util.regex. After a fault the parser sees the end of the pattern, so
 * every loop ends, and only the first fault is kept. */
#include "functions/regex_tree.h"

#include "functions/characters.h"
#include "functions/unicode.h"

#include <glib.h>

/* A character between \Q and \E has QUOTED added, so that it equals no operator. */
enum { QUOTED = 1 << 24, END = 1 << 25, MOST_DEPTH = 200 };

typedef struct {
    Arena *arena;
    const uint32_t *next; /* ends with END */
    unsigned flags, depth;
    const char *fault;
    RegexTree *tree;
} Reader;

static const uint32_t *decode(Arena *arena, Str pattern)
{
    uint32_t *characters = NEW_ARRAY(arena, uint32_t, pattern.size + 1), *to = characters;
    uint32_t quoted = 0;
    bool escaped = false;
    for (size_t at = 0; at < pattern.size;) {
        if (!escaped && str_starts_with(str_from(pattern, at), quoted ? "\\E" : "\\Q")) {
            quoted ^= QUOTED;
            at += 2;
            continue;
        }
        Character c = character_at(pattern, at);
        *to = c.code_point | quoted;
        escaped = *to++ == '\\' && !escaped;
        at += c.size;
    }
    *to = END;
    return characters;
}

static void fail(Reader *reader, const char *fault)
{
    static const uint32_t end = END;
    reader->fault = reader->fault ? reader->fault : fault;
    reader->next = &end;
}

static uint32_t take_exactly(Reader *reader)
{
    return *reader->next == END ? END : *reader->next++;
}

static uint32_t peek(Reader *reader)
{
    for (bool in_comment = false; reader->flags & FLAG_COMMENTS; reader->next++) {
        uint32_t c = *reader->next;
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r' && c != END);
        if (!in_comment && c != ' ' && (c < '\t' || c > '\r'))
            break;
    }
    return *reader->next;
}

static bool accept(Reader *reader, uint32_t wanted)
{
    return peek(reader) == wanted && take_exactly(reader);
}

static int digit_value(uint32_t c, int base)
{
    int value = c < 128 ? g_ascii_xdigit_value((char)c) : -1;
    return value < base ? value : -1;
}

static uint32_t read_number(Reader *reader, int base, size_t least_digits, size_t most_digits)
{
    uint64_t value = 0;
    size_t count = 0;
    for (; count < most_digits && value <= INT32_MAX && digit_value(peek(reader), base) >= 0;
         count++)
        value = value * (uint64_t)base + (uint64_t)digit_value(take_exactly(reader), base);
    if (count < least_digits || value > INT32_MAX)
        fail(reader, count < least_digits ? "a digit is missing" : "a number is too large");
    return (uint32_t)value;
}

static Str read_name(Reader *reader, uint32_t close)
{
    LIST(char) name = {0};
    while (*reader->next < 128 && *reader->next != close)
        LIST_ADD(reader->arena, name, (char)take_exactly(reader));
    if (name.count && accept(reader, close))
        return (Str){name.items, name.count};
    fail(reader, "a name is empty or not closed");
    return STR_EMPTY;
}

uint32_t tree_group_named(const RegexTree *tree, Str name)
{
    for (size_t i = 0; i < tree->group_names.count; i++)
        if (str_equal(tree->group_names.items[i], name))
            return (uint32_t)i + 1;
    return 0;
}

static uint32_t read_utf16_escape(Reader *reader)
{
    uint32_t high = read_number(reader, 16, 4, 4);
    Reader ahead = *reader;
    if (high >> 10 != 0xd800 >> 10 || !accept(&ahead, '\\') || !accept(&ahead, 'u'))
        return high;
    uint32_t low = read_number(&ahead, 16, 4, 4);
    if (low >> 10 != 0xdc00 >> 10)
        return high;
    *reader = ahead;
    return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

static uint32_t read_named_character(Reader *reader)
{
    Error ignored;
    UErrorCode status = U_ZERO_ERROR;
    const Unicode *unicode = unicode_open(&ignored);
    if (unicode && accept(reader, '{')) {
        const char *name = str_to_c(reader->arena, read_name(reader, '}'));
        UChar32 c = unicode->u_charFromName(U_UNICODE_CHAR_NAME, name, &status);
        if (U_SUCCESS(status))
            return (uint32_t)c;
    }
    fail(reader, "no character has that name");
    return 0;
}

/* After a backslash. */
static uint32_t read_escaped_character(Reader *reader)
{
    uint32_t c = take_exactly(reader);
    switch (c) {
    case 'a': return '\a';
    case 'e': return 0x1b;
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case '0': return read_number(reader, 8, 1, peek(reader) <= '3' ? 3 : 2);
    case 'u': return read_utf16_escape(reader);
    case 'N': return read_named_character(reader);
    case 'c': c = take_exactly(reader) ^ 64; break;
    case 'x':
        if (!accept(reader, '{'))
            return read_number(reader, 16, 2, 2);
        c = read_number(reader, 16, 1, SIZE_MAX);
        c = accept(reader, '}') ? c : END;
        break;
    default: c = c < 128 && g_ascii_isalnum(c) ? END : c;
    }
    if (c <= 0x10ffff)
        return c;
    fail(reader, "an escape is unknown or incomplete");
    return 0;
}

static uint32_t read_character(Reader *reader)
{
    return accept(reader, '\\') ? read_escaped_character(reader) : take_exactly(reader) % QUOTED;
}

/* Reads \d, \p{L} or the like, if one comes next. */
static bool accept_named_set(Reader *reader, CharacterSet *set)
{
    if (peek(reader) != '\\')
        return false;
    uint32_t letter = reader->next[1];
    if ((letter | 0x20) != 'p') {
        bool found = set_of_shorthand(reader->arena, letter, reader->flags, set);
        reader->next += found ? 2 : 0;
        return found;
    }
    reader->next += 2;
    char initial = (char)peek(reader);
    Str name = take_exactly(reader) == '{' ? read_name(reader, '}') : (Str){&initial, 1};
    if (!set_of_property(reader->arena, name, reader->flags, set)) {
        fail(reader, "a character property is unknown");
        *set = set_of_dot(0);
    }
    if (letter == 'P')
        *set = set_complement(reader->arena, *set);
    return true;
}

static CharacterSet read_range(Reader *reader)
{
    uint32_t first = read_character(reader), last = first;
    if (peek(reader) == '-' && reader->next[1] != ']' && reader->next[1] != '[') {
        reader->next++;
        if ((last = read_character(reader)) < first)
            fail(reader, "a range of characters runs backwards");
    }
    return set_of_range(reader->arena, first, last, reader->flags);
}

static void descend(Reader *reader)
{
    if (++reader->depth > MOST_DEPTH)
        fail(reader, "it nests more than 200 levels deep");
}

/* By halves, since each union copies its operands' text. */
static CharacterSet union_of(Arena *arena, const CharacterSet *sets, size_t count)
{
    if (count < 2)
        return count ? *sets : (CharacterSet){0};
    return set_union(arena, union_of(arena, sets, count / 2),
                     union_of(arena, sets + count / 2, count - count / 2));
}

/* class: '[' '^'? member+ ('&&' member*)* ']' */
static CharacterSet read_class(Reader *reader)
{
    Arena *arena = reader->arena;
    unsigned outer_depth = reader->depth;
    descend(reader);
    bool negated = *reader->next == '^' && take_exactly(reader);
    CharacterSet shared = {0};
    LIST(CharacterSet) members = {0};
    while (!(shared.text || members.count) || !accept(reader, ']')) {
        CharacterSet member;
        if (peek(reader) == END) {
            fail(reader, "a [ is not closed");
            return set_of_dot(0);
        }
        if (reader->next[0] == '&' && reader->next[1] == '&') {
            reader->next += 2;
            descend(reader);
            shared = set_intersection(arena, shared, union_of(arena, members.items, members.count));
            members.count = 0;
            continue;
        }
        if (accept(reader, '['))
            member = read_class(reader);
        else if (!accept_named_set(reader, &member))
            member = read_range(reader);
        LIST_ADD(arena, members, member);
    }
    reader->depth = outer_depth;
    shared = set_intersection(arena, shared, union_of(arena, members.items, members.count));
    return negated ? set_complement(arena, shared) : shared;
}

static RegexNode *node_new(Reader *reader, RegexKind kind, const char *text, RegexNode *child)
{
    RegexNode *node = NEW(reader->arena, RegexNode);
    *node = (RegexNode){.kind = kind, .text = text};
    if (child)
        LIST_ADD(reader->arena, node->children, child);
    return node;
}

static RegexNode *read_choice(Reader *reader);

static void read_flags(Reader *reader)
{
    static const char letters[] = "idmsuxU"; /* in the order of RegexFlag */
    for (bool on = true;; reader->next++) {
        uint32_t c = peek(reader);
        const char *found = c && c < 128 ? strchr(letters, (int)c) : NULL;
        if (!found && (c != '-' || !on))
            return;
        unsigned flags = found ? 1U << (found - letters) | (c == 'U' ? FLAG_UNICODE_CASE : 0) : 0;
        on &= c != '-';
        reader->flags = on ? reader->flags | flags : reader->flags & ~flags;
    }
}

static RegexNode *start_capture(Reader *reader, Str name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!is_letter(name.data[i]) && !(i && is_digit(name.data[i])))
            fail(reader, "a group's name must be a letter, then letters and digits");
    if (name.size && tree_group_named(reader->tree, name))
        fail(reader, "two groups have the same name");
    LIST_ADD(reader->arena, reader->tree->group_names, name);
    RegexNode *node = node_new(reader, REGEX_CAPTURE, "(", NULL);
    node->group = (uint32_t)reader->tree->group_names.count;
    return node;
}

/* After `(`. NULL for flags alone, which last to the end of the group around them. */
static RegexNode *read_group(Reader *reader)
{
    unsigned outer_flags = reader->flags;
    RegexNode *node = NULL;
    if (!accept(reader, '?')) {
        node = start_capture(reader, STR_EMPTY);
    } else if (accept(reader, '<')) {
        node = accept(reader, '=')   ? node_new(reader, REGEX_BEHIND, "(?=", NULL)
               : accept(reader, '!') ? node_new(reader, REGEX_BEHIND, "(?!", NULL)
                                     : start_capture(reader, read_name(reader, '>'));
    } else if (peek(reader) == '=' || peek(reader) == '!' || peek(reader) == '>') {
        node = node_new(reader, REGEX_GROUP,
                        arena_printf(reader->arena, "(?%c", (char)take_exactly(reader)), NULL);
    } else {
        read_flags(reader);
        if (accept(reader, ')'))
            return NULL;
        if (!accept(reader, ':'))
            fail(reader, "a flag or a kind of group is unknown");
    }
    descend(reader);
    RegexNode *body = read_choice(reader);
    reader->depth--;
    if (!accept(reader, ')'))
        fail(reader, "a ( is not closed");
    reader->flags = outer_flags;
    if (!node)
        return body;
    LIST_ADD(reader->arena, node->children, body);
    return node;
}

/* No line starts or ends between CR and LF, and in Java none starts at the end of the text. */
static const char *line_start(unsigned flags)
{
    if (!(flags & FLAG_MULTILINE))
        return "\\A";
    return flags & FLAG_UNIX_LINES ? "(?<![^\\n])(?!\\z)" : "(?<=\\A|%L)(?!\\z|(?<=\\r)\\n)";
}

static const char *line_end(unsigned flags)
{
    if (flags & FLAG_UNIX_LINES)
        return flags & FLAG_MULTILINE ? "(?![^\\n])" : "(?=\\n?\\z)";
    return flags & FLAG_MULTILINE ? "(?=\\z|%L)(?!(?<=\\r)\\n)"
                                  : "(?=\\z|\\r\\n\\z|%L\\z)(?!(?<=\\r)\\n)";
}

static const char *escaped_anchor(uint32_t letter, unsigned flags)
{
    switch (letter) {
    case 'A': return "\\A";
    case 'G': return "\\G";
    case 'z': return "\\z";
    case 'Z': return line_end(flags & ~FLAG_MULTILINE);
    case 'b': return "%B";
    case 'B': return "(?!%B)";
    default: return NULL;
    }
}

/* After a backslash. Digits are taken for as long as they name a group that has been opened. */
static RegexNode *read_reference(Reader *reader)
{
    uint32_t group = take_exactly(reader) - '0';
    if (group == 'k' - '0') {
        Str name = accept(reader, '<') ? read_name(reader, '>') : STR_EMPTY;
        if (!name.size || !(group = tree_group_named(reader->tree, name)))
            fail(reader, "\\k names no group");
    } else {
        while (digit_value(peek(reader), 10) >= 0 &&
               group * 10 + peek(reader) - '0' <= reader->tree->group_names.count)
            group = group * 10 + take_exactly(reader) - '0';
    }
    RegexNode *node = node_new(reader, REGEX_VERBATIM,
                               arena_printf(reader->arena, "(?%s:\\g{%u})",
                                            reader->flags & FLAG_IGNORE_CASE ? "i" : "", group),
                               NULL);
    node->group = group;
    return node;
}

static RegexNode *read_set(Reader *reader)
{
    RegexNode *node = node_new(reader, REGEX_SET, NULL, NULL);
    if (accept(reader, '[')) {
        node->set = read_class(reader);
    } else if (accept(reader, '.')) {
        node->set = set_of_dot(reader->flags);
    } else if (!accept_named_set(reader, &node->set)) {
        uint32_t c = read_character(reader);
        node->set = set_of_range(reader->arena, c, c, reader->flags);
        bool may_fold = reader->flags & FLAG_IGNORE_CASE && (c >= 128 || is_letter((char)c));
        if (!may_fold && c != REPLACEMENT_CHARACTER && g_unichar_validate(c)) {
            char *bytes = arena_allocate(reader->arena, 4);
            node->literal = (Str){bytes, utf8_encode(c, bytes)};
        }
    }
    return node;
}

static RegexNode *read_atom(Reader *reader)
{
    uint32_t c = peek(reader), letter = c == '\\' ? reader->next[1] : 0;
    const char *anchor = c == '^'   ? line_start(reader->flags)
                         : c == '$' ? line_end(reader->flags)
                                    : escaped_anchor(letter, reader->flags);
    if (anchor || letter == 'R' || letter == 'X') {
        reader->next += letter ? 2 : 1;
        RegexNode *node = node_new(reader, anchor ? REGEX_ANCHOR : REGEX_VERBATIM,
                                   anchor          ? anchor
                                   : letter == 'R' ? "(?:\\r\\n|\\v)"
                                                   : "\\X",
                                   NULL);
        reader->tree->tests_last_end |= letter == 'G';
        node->is_end = c == '$' || (letter | 0x20) == 'z';
        return node;
    }
    if (letter == 'k' || digit_value(letter, 10) > 0) {
        reader->next++;
        return read_reference(reader);
    }
    if (c == '*' || c == '+' || c == '?')
        fail(reader, "a quantifier has nothing to repeat");
    if (c == '{') /* Java lets a count repeat nothing. */
        return node_new(reader, REGEX_SEQUENCE, NULL, NULL);
    return accept(reader, '(') ? read_group(reader) : read_set(reader);
}

/* repeat: atom (('?' | '*' | '+' | '{' number (',' number?)? '}') ('?' | '+')?)? */
static RegexNode *read_repeat(Reader *reader, RegexNode *atom)
{
    uint32_t c = peek(reader);
    if (c != '?' && c != '*' && c != '+' && c != '{')
        return atom;
    reader->next++;
    RegexNode *node = node_new(reader, REGEX_REPEAT, NULL, atom);
    node->least = c == '+';
    node->most = c == '?' ? 1 : UNBOUNDED;
    if (c == '{') {
        node->least = node->most = read_number(reader, 10, 1, SIZE_MAX);
        if (accept(reader, ','))
            node->most = peek(reader) == '}' ? UNBOUNDED : read_number(reader, 10, 1, SIZE_MAX);
        if (!accept(reader, '}') || node->most < node->least)
            fail(reader, "a count in braces is malformed");
    }
    node->text = accept(reader, '?') ? "?" : accept(reader, '+') ? "+" : "";
    return node;
}

static RegexNode *read_sequence(Reader *reader)
{
    RegexNode *node = node_new(reader, REGEX_SEQUENCE, NULL, NULL);
    while (peek(reader) != END && peek(reader) != '|' && peek(reader) != ')') {
        RegexNode *atom = read_atom(reader);
        if (atom)
            LIST_ADD(reader->arena, node->children, read_repeat(reader, atom));
    }
    return node->children.count == 1 ? node->children.items[0] : node;
}

static RegexNode *read_choice(Reader *reader)
{
    RegexNode *node = node_new(reader, REGEX_CHOICE, NULL, read_sequence(reader));
    while (accept(reader, '|'))
        LIST_ADD(reader->arena, node->children, read_sequence(reader));
    return node->children.count == 1 ? node->children.items[0] : node;
}

/* Java lets a pattern refer to a group that it does not have; that never matches. */
static void close_references(RegexNode *node, size_t group_count)
{
    if (node->group > group_count)
        node->text = "(?!)";
    for (size_t i = 0; i < node->children.count; i++)
        close_references(node->children.items[i], group_count);
}

bool regex_parse(Arena *arena, Str pattern, RegexTree *tree, Error *error)
{
    *tree = (RegexTree){0};
    Reader reader = {arena, decode(arena, pattern), .tree = tree};
    tree->root = read_choice(&reader);
    if (peek(&reader) != END)
        fail(&reader, "a ) closes nothing");
    close_references(tree->root, tree->group_names.count);
    return !reader.fault ||
           error_set(error, "the pattern '%.*s' is malformed: %s",
                     STR_ARGS(((Str){pattern.data, MIN(pattern.size, 200)})), reader.fault);
}
