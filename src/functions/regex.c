/* A pattern is compiled twice: for ASCII texts, where a character is a byte and every class is a
 * bitmap, and for the rest. Plain text and single classes are searched for directly, and
 * regex_steps.h settles most rows of many other patterns. */
#include "functions/regex.h"

#include "data/value.h"
#include "functions/byte_set.h"
#include "functions/characters.h"
#include "functions/regex_steps.h"

#include <glib.h>

enum {
    MOST_STEPS = 200000000,
    MOST_STACK_BYTES = 256 << 20,
    CACHE_SLOTS = 256,
    USES_BEFORE_JIT = 32, /* for a pattern from the data, which may never come again */
};

typedef struct {
    pcre2_code *code;
    size_t uses;
    bool has_machine_code;
} Program;

/* A pattern that is one class, or a run of it, such as `\s+`: the usual kind to split or clean by.
 */
typedef struct {
    ByteSet members, others;
    bool repeats;
} Separator;

struct Regex {
    Arena *arena;
    Str pattern;
    RegexMode mode;
    RegexTree tree;
    Str literal; /* all that the pattern matches; `data` is NULL if it is not so simple */
    const Separator *separator; /* may be NULL */
    const Steps *steps;         /* may be NULL */
    const Regex *middle;        /* of a whole `.*X.*`: a search for X; otherwise NULL */
    Program *programs;          /* by whether the text is ASCII */
};

typedef struct {
    Arena arena;
    const Regex *regex;
} CacheSlot;

struct Matcher {
    Context *context;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    pcre2_match_data *data;
    size_t *offsets; /* of each group's start and end in `subject` */
    size_t group_capacity;
    CacheSlot *cache;

    const Regex *regex;
    Str text;
    Str subject;           /* the text, or its repaired copy */
    const size_t *origins; /* for a copy: the offset in the text of each of its characters */
    bool is_ascii;
    size_t next;
    bool follows_empty_match; /* which was at `next` */
};

static void free_code(void *code) { pcre2_code_free(code); }

static bool fail_unsupported(const Regex *regex, Error *error)
{
    return error_prefix(error, "Trotter cannot run the pattern '%.*s': ",
                        (int)MIN(regex->pattern.size, 200), regex->pattern.data);
}

static bool compile_program(const Regex *regex, bool for_ascii, Error *error)
{
    const char *text = regex_print(regex->arena, regex->tree.root, for_ascii, error);
    if (!text)
        return fail_unsupported(regex, error);
    bool whole = regex->mode == REGEX_WHOLE;
    int code;
    PCRE2_SIZE offset;
    Program *program = &regex->programs[for_ascii];
    program->code = pcre2_compile(
        (PCRE2_SPTR)(whole ? arena_printf(regex->arena, "%s\\z", text) : text),
        PCRE2_ZERO_TERMINATED, (for_ascii ? 0 : PCRE2_UTF) | (whole ? PCRE2_ANCHORED : 0), &code,
        &offset, NULL);
    if (!program->code) {
        pcre2_get_error_message(code, (PCRE2_UCHAR *)error->message, sizeof error->message);
        error_set(error, "%s", str_to_c(regex->arena, str_of(error->message)));
        return fail_unsupported(regex, error);
    }
    arena_defer(regex->arena, free_code, program->code);
    return true;
}

/* Where the system forbids machine code, PCRE2's interpreter stays in use. */
static void compile_machine_code(Program *program)
{
    program->has_machine_code = pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE) == 0;
    program->uses = USES_BEFORE_JIT;
}

static bool add_literal(Buffer *out, const RegexNode *node)
{
    if (node->literal.size)
        buffer_add_str(out, node->literal);
    for (size_t i = 0; i < node->children.count; i++)
        if (!add_literal(out, node->children.items[i]))
            return false;
    return node->literal.size || node->kind == REGEX_SEQUENCE;
}

static const Separator *as_separator(Arena *arena, const RegexNode *node)
{
    bool repeats = node->kind == REGEX_REPEAT && node->least == 1 && node->most == UNBOUNDED &&
                   *node->text != '?';
    node = repeats ? node->children.items[0] : node;
    Separator separator = {byte_set(node->set.ascii), byte_set(~node->set.ascii), repeats};
    return node->kind == REGEX_SET ? CLONE(arena, &separator) : NULL;
}

static bool is_any_run(const RegexNode *node)
{
    UInt128 line_breaks = 1 << '\n' | 1 << '\r';
    return node->kind == REGEX_REPEAT && !node->least && node->most == UNBOUNDED &&
           *node->text != '+' && node->children.items[0]->kind == REGEX_SET &&
           (node->children.items[0]->set.ascii | line_breaks) == ALL_ASCII;
}

/* In one line of ASCII, a search finds whether the whole matches, without backtracking from the
 * end. */
static const Regex *middle_of(Arena *arena, const Regex *regex)
{
    RegexNode root = *regex->tree.root;
    if (root.kind != REGEX_SEQUENCE || root.children.count < 3 || regex->tree.tests_last_end ||
        !is_any_run(root.children.items[0]) ||
        !is_any_run(root.children.items[root.children.count - 1]))
        return NULL;
    root.children.items++;
    root.children.count -= 2;
    Regex middle = {arena, regex->pattern, REGEX_SEARCH, regex->tree,
                    .programs = NEW_ZEROS(arena, Program, 2)};
    middle.tree.root = CLONE(arena, &root);
    return CLONE(arena, &middle);
}

static Regex *regex_new(Arena *arena, Str pattern, RegexMode mode, Error *error)
{
    Regex *regex = NEW(arena, Regex);
    *regex =
        (Regex){arena, str_copy(arena, pattern), mode, .programs = NEW_ZEROS(arena, Program, 2)};
    if (!regex_parse(arena, regex->pattern, &regex->tree, error))
        return NULL;
    Buffer literal = {0};
    if (add_literal(&literal, regex->tree.root) && literal.size)
        regex->literal = str_copy(arena, buffer_str(&literal));
    else
        regex->steps = steps_compile(arena, &regex->tree, mode);
    buffer_free(&literal);
    if (mode == REGEX_SEARCH)
        regex->separator = as_separator(arena, regex->tree.root);
    else
        regex->middle = middle_of(arena, regex);
    return regex;
}

const Regex *regex_compile(Arena *arena, Str pattern, RegexMode mode, Error *error)
{
    Regex *regex = regex_new(arena, pattern, mode, error);
    for (int for_ascii = 0; regex && !regex->literal.data && for_ascii < 2; for_ascii++) {
        if (!compile_program(regex, for_ascii, error))
            return NULL;
        compile_machine_code(&regex->programs[for_ascii]);
    }
    if (regex && regex->middle) {
        if (!compile_program(regex->middle, true, error))
            return NULL;
        compile_machine_code(&regex->middle->programs[true]);
    }
    return regex;
}

const Regex *regex_cached(Context *context, Str pattern, RegexMode mode)
{
    Matcher *matcher = matcher_of(context);
    if (!matcher->cache)
        matcher->cache = NEW_ZEROS(context->lasting, CacheSlot, CACHE_SLOTS);
    size_t hash = mode;
    for (size_t i = 0; i < pattern.size; i++)
        hash = hash * 31 + (uint8_t)pattern.data[i];
    CacheSlot *slot = &matcher->cache[hash % CACHE_SLOTS];
    if (!slot->regex || slot->regex->mode != mode || !str_equal(slot->regex->pattern, pattern)) {
        arena_free(&slot->arena);
        slot->regex = regex_new(&slot->arena, pattern, mode, context->error);
    }
    return slot->regex;
}

Str regex_literal(const Regex *regex) { return regex->literal; }
size_t regex_group_count(const Regex *regex) { return regex->tree.group_names.count; }
size_t regex_group_named(const Regex *regex, Str name)
{
    return tree_group_named(&regex->tree, name);
}

static void matcher_free(void *object)
{
    Matcher *matcher = object;
    for (size_t i = 0; matcher->cache && i < CACHE_SLOTS; i++)
        arena_free(&matcher->cache[i].arena);
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->limits);
    pcre2_jit_stack_free(matcher->stack);
}

Matcher *matcher_of(Context *context)
{
    static const char owner;
    Matcher *matcher = context_local(context, &owner, sizeof *matcher);
    if (!matcher->limits) {
        matcher->limits = pcre2_match_context_create(NULL);
        pcre2_set_match_limit(matcher->limits, MOST_STEPS);
        pcre2_set_depth_limit(matcher->limits, MOST_STEPS);
        pcre2_set_heap_limit(matcher->limits, MOST_STACK_BYTES >> 10);
        arena_defer(context->lasting, matcher_free, matcher);
    }
    matcher->context = context;
    return matcher;
}

static NEVER_INLINE void repair_subject(Matcher *matcher)
{
    Str text = matcher->text;
    if (g_utf8_validate_len(text.data, text.size, NULL))
        return;
    char *copy = arena_allocate(matcher->context->arena, 3 * text.size + 1);
    size_t *origins = NEW_ARRAY(matcher->context->arena, size_t, 3 * text.size + 1), size = 0;
    for (size_t at = 0; at < text.size;) {
        Character c = character_at(text, at);
        origins[size] = at;
        size += utf8_encode(c.code_point, copy + size);
        at += c.size;
    }
    origins[size] = text.size;
    matcher->subject = (Str){copy, size};
    matcher->origins = origins;
}

void matcher_start(Matcher *matcher, const Regex *regex, Str text)
{
    if (UNLIKELY(matcher->group_capacity <= regex_group_count(regex))) {
        matcher->group_capacity = regex_group_count(regex) + 1;
        pcre2_match_data_free(matcher->data);
        matcher->data = pcre2_match_data_create((uint32_t)matcher->group_capacity, NULL);
        matcher->offsets = pcre2_get_ovector_pointer(matcher->data);
    }
    matcher->regex = regex;
    matcher->text = matcher->subject = text;
    matcher->origins = NULL;
    matcher->next = 0;
    matcher->follows_empty_match = false;
    if (!regex->literal.data && !(matcher->is_ascii = text_is_ascii(text)))
        repair_subject(matcher);
}

static int run_program(const Matcher *matcher, const Program *program)
{
    return (program->has_machine_code ? pcre2_jit_match : pcre2_match)(
        program->code, (PCRE2_SPTR)matcher->subject.data, matcher->subject.size, matcher->next,
        PCRE2_NO_UTF_CHECK | (matcher->follows_empty_match ? PCRE2_NOTEMPTY_ATSTART : 0),
        matcher->data, matcher->limits);
}

static MatchResult find_by_program(Matcher *matcher)
{
    static const Cause too_hard = {"a pattern needs too much backtracking for this text",
                                   "Rewrite the pattern so that its repeats cannot match the same "
                                   "text in many ways, or make them possessive, as in a*+."};
    Program *program = &matcher->regex->programs[matcher->is_ascii];
    if (UNLIKELY(program->uses < USES_BEFORE_JIT)) { /* never true of a shared one */
        if (!program->code &&
            !compile_program(matcher->regex, matcher->is_ascii, matcher->context->error))
            return MATCH_FAILED;
        if (++program->uses == USES_BEFORE_JIT || matcher->text.size > 4096)
            compile_machine_code(program);
    }
    int result = run_program(matcher, program);
    if (UNLIKELY(result == PCRE2_ERROR_JIT_STACKLIMIT) && !matcher->stack) {
        matcher->stack = pcre2_jit_stack_create(1 << 20, MOST_STACK_BYTES, NULL);
        pcre2_jit_stack_assign(matcher->limits, NULL, matcher->stack);
        result = run_program(matcher, program);
    }
    if (LIKELY(result >= PCRE2_ERROR_NOMATCH))
        return result >= 0 ? MATCH_FOUND : MATCH_NONE;
    context_fail(matcher->context, &too_hard, value_text(KIND_CHARARRAY, matcher->text));
    return MATCH_FAILED;
}

static MatchResult find_literal(Matcher *matcher)
{
    Str literal = matcher->regex->literal;
    if (matcher->regex->mode == REGEX_WHOLE && matcher->text.size != literal.size)
        return MATCH_NONE;
    matcher->offsets[0] = text_find(matcher->text, matcher->next, literal);
    matcher->offsets[1] = matcher->offsets[0] + literal.size;
    return matcher->offsets[0] == NOT_FOUND ? MATCH_NONE : MATCH_FOUND;
}

static MatchResult find_separator(Matcher *matcher)
{
    const Separator *separator = matcher->regex->separator;
    const char *text = matcher->text.data, *end = str_end(matcher->text);
    const char *found = skip_members(&separator->others, text + matcher->next, end);
    if (found == end)
        return MATCH_NONE;
    matcher->offsets[0] = (size_t)(found - text);
    matcher->offsets[1] =
        (size_t)((separator->repeats ? skip_members(&separator->members, found, end) : found + 1) -
                 text);
    return MATCH_FOUND;
}

/* After an empty match Java goes on from the next character, while \G stays where it was. */
static MatchResult find_after_empty_match(Matcher *matcher)
{
    if (matcher->next == matcher->subject.size)
        return MATCH_NONE;
    if (matcher->regex->tree.tests_last_end) {
        MatchResult result = find_by_program(matcher);
        if (result != MATCH_FOUND || matcher->offsets[0] > matcher->next)
            return result;
    }
    matcher->next += character_at(matcher->subject, matcher->next).size;
    matcher->follows_empty_match = false;
    return find_by_program(matcher);
}

MatchResult matcher_next(Matcher *matcher)
{
    MatchResult result = matcher->regex->literal.data                     ? find_literal(matcher)
                         : matcher->regex->separator && matcher->is_ascii ? find_separator(matcher)
                         : matcher->follows_empty_match ? find_after_empty_match(matcher)
                                                        : find_by_program(matcher);
    if (result == MATCH_FOUND) {
        matcher->next = matcher->offsets[1];
        matcher->follows_empty_match = matcher->offsets[0] == matcher->offsets[1];
    }
    return result;
}

Str matcher_group(const Matcher *matcher, size_t group)
{
    size_t start = matcher->offsets[2 * group], end = matcher->offsets[2 * group + 1];
    if (start == PCRE2_UNSET)
        return (Str){0};
    if (UNLIKELY(matcher->origins)) {
        start = matcher->origins[start];
        end = matcher->origins[end];
    }
    return (Str){matcher->text.data + start, end - start};
}

static bool is_one_ascii_line(Str text)
{
    uint64_t others = 0;
    for (size_t at = 0; at < text.size; at += 16) {
        __m128i bytes = simd_load(text.data + at);
        others |= simd_mask(_mm_or_si128(
                      bytes, _mm_or_si128(simd_equal(bytes, '\n'), simd_equal(bytes, '\r')))) &
                  low_bits(text.size - at);
    }
    return !others;
}

bool regex_match_rows(Context *context, const Regex *regex, const Str *texts, size_t count,
                      Matches out)
{
    Matcher *matcher = matcher_of(context);
    for (size_t i = 0; i < count; i++) {
        if (regex->steps && i % STEPS_MOST_ROWS == 0)
            steps_match(regex->steps, texts + i, MIN(count - i, STEPS_MOST_ROWS),
                        (Matches){out.matched + i,
                                  out.group_count ? out.groups + i * out.group_count : NULL,
                                  out.first_group, out.group_count});
        if (regex->steps && out.matched[i] != IN_DOUBT)
            continue;
        bool searches = regex->middle && !out.group_count && is_one_ascii_line(texts[i]);
        matcher_start(matcher, searches ? regex->middle : regex, texts[i]);
        MatchResult result = matcher_next(matcher);
        if (result == MATCH_FAILED)
            return false;
        out.matched[i] = result == MATCH_FOUND;
        for (size_t g = 0; g < out.group_count; g++)
            out.groups[i * out.group_count + g] =
                out.matched[i] ? matcher_group(matcher, out.first_group + g) : (Str){0};
    }
    return true;
}
