/* The sets of characters in Java's regular expressions. */
#include "functions/regex_tree.h"

#include "functions/unicode.h"

#include <glib.h>
#include <strings.h>

#define SPACE "\\t-\\r\\x{85}\\p{Z}"
#define WORD "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\x{200c}\\x{200d}"
#define GRAPHIC "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"
#define CASED "\\p{Lowercase}\\p{Uppercase}\\p{Lt}"
#define IGNORABLE "\\x00-\\x08\\x0e-\\x1b\\x7f-\\x9f\\p{Cf}"

/* Members are spelt as the inside of a PCRE2 class. The second form is for (?U) and `Is` names. */
static const struct {
    const char *name, *members, *unicode_members;
} properties[] = {
    {"Lower", "a-z", "\\p{Lowercase}"},
    {"Upper", "A-Z", "\\p{Uppercase}"},
    {"Alpha", "a-zA-Z", "\\p{Alphabetic}"},
    {"Digit", "0-9", "\\p{Nd}"},
    {"Alnum", "a-zA-Z0-9", "\\p{Alphabetic}\\p{Nd}"},
    {"Punct", "!-/:-@\\[-`{-~", "\\p{P}"},
    {"Graph", "!-~", GRAPHIC},
    {"Print", "\\x20-~", GRAPHIC "\\p{Zs}"},
    {"Blank", "\\x20\\t", "\\t\\p{Zs}"},
    {"Cntrl", "\\x00-\\x1f\\x7f", "\\p{Cc}"},
    {"XDigit", "0-9a-fA-F", "\\p{Nd}\\p{Hex_Digit}"},
    {"Space", "\\x20\\t-\\r", SPACE},
    {"Word", "a-zA-Z0-9_", WORD},
    {"ASCII", "\\x00-\\x7f"},
    {"L1", "\\x00-\\xff"},
    {"all", "\\s\\S"},
    {"LC", "\\p{L&}"},
    {"LD", "\\p{L}\\p{Nd}"},
    {"Letter", NULL, "\\p{L}"},
    {"Lowercase", NULL, "\\p{Lowercase}"},
    {"Uppercase", NULL, "\\p{Uppercase}"},
    {"Titlecase", NULL, "\\p{Lt}"},
    {"Punctuation", NULL, "\\p{P}"},
    {"Control", NULL, "\\p{Cc}"},
    {"Assigned", NULL, "\\P{Cn}"},
    {"javaLowerCase", "\\p{Lowercase}"},
    {"javaUpperCase", "\\p{Uppercase}"},
    {"javaTitleCase", "\\p{Lt}"},
    {"javaAlphabetic", "\\p{Alphabetic}"},
    {"javaIdeographic", "\\p{Ideographic}"},
    {"javaDigit", "\\p{Nd}"},
    {"javaDefined", "\\P{Cn}"},
    {"javaLetter", "\\p{L}"},
    {"javaLetterOrDigit", "\\p{L}\\p{Nd}"},
    {"javaSpaceChar", "\\p{Z}"},
    {"javaWhitespace", "\\t-\\r\\x1c-\\x20\\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}"
                       "\\x{2028}\\x{2029}\\x{205f}\\x{3000}"},
    {"javaISOControl", "\\p{Cc}"},
    {"javaMirrored", "\\p{Bidi_Mirrored}"},
    {"javaIdentifierIgnorable", IGNORABLE},
    {"javaJavaIdentifierStart", "\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}"},
    {"javaJavaIdentifierPart", "\\p{L}\\p{Nl}\\p{Sc}\\p{Pc}\\p{Nd}\\p{Mc}\\p{Mn}" IGNORABLE},
    {"javaUnicodeIdentifierStart", "\\p{ID_Start}"},
    {"javaUnicodeIdentifierPart", "\\p{ID_Continue}" IGNORABLE},
};

const char *set_pattern(Arena *arena, CharacterSet set)
{
    if (!set.is_listed)
        return set.text;
    return *set.text ? arena_printf(arena, "[%s]", set.text) : "[^\\s\\S]";
}

/* Asks PCRE2 which ASCII characters are members. False if it does not know the set. */
static bool probe(Arena *arena, CharacterSet *set)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)set_pattern(arena, *set),
                                         PCRE2_ZERO_TERMINATED, PCRE2_UTF, &code, &offset, NULL);
    if (!compiled)
        return false;
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    set->ascii = 0;
    for (uint8_t c = 0; c < 128; c++)
        set->ascii |= (UInt128)(pcre2_match(compiled, &c, 1, 0, 0, data, NULL) >= 0) << c;
    pcre2_match_data_free(data);
    pcre2_code_free(compiled);
    return true;
}

static bool set_listing(Arena *arena, const char *members, CharacterSet *set)
{
    *set = (CharacterSet){.text = members, .is_listed = true};
    return probe(arena, set);
}

static CharacterSet exact_range(Arena *arena, uint32_t first, uint32_t last)
{
    /* UTF-8 has no surrogates, so a range of them stands for the characters that they encode. */
    if (first >= 0xd800 && first < 0xdc00 && last >= 0xdbff && last < 0xe000)
        return exact_range(arena, 0x10000 + ((first - 0xd800) << 10), 0x10ffff);
    first = first >= 0xd800 && first < 0xe000 ? 0xe000 : first;
    last = last >= 0xd800 && last < 0xe000 ? 0xd7ff : last;
    CharacterSet set = {.text = "", .is_listed = true};
    if (first > last)
        return set;
    set.text = arena_printf(arena, first == last ? "\\x{%x}" : "\\x{%x}-\\x{%x}", first, last);
    if (first < 128)
        set.ascii = ALL_ASCII << first & ALL_ASCII >> (127 - MIN(last, 127));
    return set;
}

CharacterSet set_of_range(Arena *arena, uint32_t first, uint32_t last, unsigned flags)
{
    CharacterSet set = exact_range(arena, first, last);
    if (!(flags & FLAG_IGNORE_CASE))
        return set;
    if (flags & FLAG_UNICODE_CASE) {
        set = (CharacterSet){.text = arena_printf(arena, "(?i:%s)", set_pattern(arena, set))};
        probe(arena, &set);
        return set;
    }
    for (uint32_t a = 'A'; a <= 'a'; a += 'a' - 'A') {
        uint32_t low = MAX(first, a), high = MIN(last, a + 25);
        if (low <= high)
            set = set_union(arena, set, exact_range(arena, low ^ 0x20, high ^ 0x20));
    }
    return set;
}

static bool set_of_block(Arena *arena, const char *name, CharacterSet *set)
{
    Error ignored;
    const Unicode *unicode = unicode_open(&ignored);
    int block = unicode ? unicode->u_getPropertyValueEnum(UCHAR_BLOCK, name) : UCHAR_INVALID_CODE;
    if (block == UCHAR_INVALID_CODE)
        return false;
    uint32_t first = UINT32_MAX, last = 0;
    for (uint32_t c = 0; c < 0x110000; c += 16) { /* Blocks are aligned to 16. */
        if (unicode->ublock_getCode((UChar32)c) == block) {
            first = MIN(first, c);
            last = c + 15;
        }
    }
    *set = exact_range(arena, first, last);
    return true;
}

static bool set_of_name(Arena *arena, const char *name, bool after_is, unsigned flags,
                        CharacterSet *set)
{
    bool folds = flags & FLAG_IGNORE_CASE, wide = after_is || flags & FLAG_UNICODE_CLASSES;
    if (!*name || strpbrk(name, ":=^&"))
        return false;
    const char *members = NULL;
    for (size_t i = 0; i < LENGTH(properties) && !members; i++) {
        if (wide && properties[i].unicode_members && strcasecmp(properties[i].name, name) == 0)
            members = properties[i].unicode_members;
        else if (strcmp(properties[i].name, name) == 0)
            members = properties[i].members;
    }
    if (!members && !after_is && (strlen(name) > 2 || !g_ascii_isupper(*name)))
        return false;
    if (!members && !set_listing(arena, members = arena_printf(arena, "\\p{sc:%s}", name), set))
        members = arena_printf(arena, "\\p{%s}", name);
    if (!set_listing(arena, members, set))
        return false;
    /* Where case is ignored, a class of one case takes in the others. */
    if (folds && (set->ascii >> 'a' & 1) != (set->ascii >> 'A' & 1))
        return set_listing(arena, *members == '\\' ? CASED : "a-zA-Z", set);
    return true;
}

bool set_of_property(Arena *arena, Str name, unsigned flags, CharacterSet *set)
{
    char *text = str_to_c(arena, name), *value = strchr(text, '=');
    if (value) {
        Str key = str_between(text, value++);
        if (str_is_ignoring_case(key, "blk") || str_is_ignoring_case(key, "block"))
            return set_of_block(arena, value, set);
        if (str_is_ignoring_case(key, "sc") || str_is_ignoring_case(key, "script"))
            return set_listing(arena, arena_printf(arena, "\\p{sc:%s}", value), set);
        return (str_is_ignoring_case(key, "gc") || str_is_ignoring_case(key, "general_category")) &&
               set_of_name(arena, value, false, flags, set);
    }
    if (str_starts_with(name, "In"))
        return set_of_block(arena, text + 2, set);
    bool after_is = str_starts_with(name, "Is");
    return set_of_name(arena, after_is ? text + 2 : text, after_is, flags, set);
}

bool set_of_shorthand(Arena *arena, uint32_t letter, unsigned flags, CharacterSet *set)
{
    bool wide = flags & FLAG_UNICODE_CLASSES;
    switch (letter | 0x20) {
    case 'd': set_listing(arena, wide ? "\\p{Nd}" : "0-9", set); break;
    case 's': set_listing(arena, wide ? SPACE : "\\x20\\t-\\r", set); break;
    case 'w': set_listing(arena, wide ? WORD : "a-zA-Z0-9_", set); break;
    case 'h': set_listing(arena, "\\h", set); break;
    case 'v': set_listing(arena, "\\v", set); break;
    default: return false;
    }
    if (letter < 'a')
        *set = set_complement(arena, *set);
    return true;
}

CharacterSet set_of_dot(unsigned flags)
{
    if (flags & FLAG_DOT_ALL)
        return (CharacterSet){ALL_ASCII, "(?s:.)"};
    if (flags & FLAG_UNIX_LINES)
        return (CharacterSet){ALL_ASCII ^ 1 << '\n', "[^\\n]"};
    return (CharacterSet){ALL_ASCII ^ (1 << '\n' | 1 << '\r'), "[^\\n\\r\\x85\\x{2028}\\x{2029}]"};
}

CharacterSet set_union(Arena *arena, CharacterSet a, CharacterSet b)
{
    if (!a.text || !b.text)
        return a.text ? a : b;
    if (a.is_listed && b.is_listed)
        return (CharacterSet){a.ascii | b.ascii, arena_printf(arena, "%s%s", a.text, b.text), true};
    return (CharacterSet){a.ascii | b.ascii, arena_printf(arena, "(?>%s|%s)", set_pattern(arena, a),
                                                          set_pattern(arena, b))};
}

CharacterSet set_intersection(Arena *arena, CharacterSet a, CharacterSet b)
{
    if (!a.text || !b.text)
        return a.text ? a : b;
    return (CharacterSet){
        a.ascii & b.ascii,
        arena_printf(arena, "(?:(?=%s)%s)", set_pattern(arena, a), set_pattern(arena, b))};
}

CharacterSet set_complement(Arena *arena, CharacterSet set)
{
    if (set.is_listed && *set.text)
        return (CharacterSet){~set.ascii, arena_printf(arena, "[^%s]", set.text)};
    return (CharacterSet){~set.ascii,
                          arena_printf(arena, "(?:(?!%s)(?s:.))", set_pattern(arena, set))};
}
