#include "functions/regex_steps.h"

#include "functions/byte_set.h"
#include "functions/characters.h"

enum { MOST_STEPS = 500, MOST_MARKS = 64 };

typedef enum {
    STEP_TEXT,
    STEP_RUN,          /* as many members of a set as there are */
    STEP_RUN_TO_LAST,  /* a greedy run, up to the last place where `text` follows */
    STEP_RUN_TO_FIRST, /* a lazy one */
    STEP_MARK,         /* the start or end of a group */
    STEP_CHOICE,
    STEP_JOIN, /* where the branches of a choice end */
    STEP_AT_START,
    STEP_AT_END,
    STEP_ACCEPT,
} StepKind;

typedef struct Step Step;

struct Step {
    StepKind kind;
    const Step *next;
    Str text;
    ByteSet set;
    uint32_t least, most;
    uint32_t mark;
    LIST(const Step *) branches; /* each leads to `next` */
    bool leaves_doubt;           /* it had another way to go, which might have led further */

    /* Of this step together with all that follow: */
    UInt128 first;   /* the characters that they can start with */
    bool never_fail; /* as they can match nothing, anywhere */
};

struct Steps {
    const Step *first;
    size_t mark_count;
    bool searches;
    Str leading_text; /* or else a search skips `skipped` */
    ByteSet skipped;
};

/* ---- Compiling, from the end of the pattern to its start ---- */

typedef struct {
    Arena *arena;
    size_t step_count, choice_depth;
} Compiler;

static const UInt128 line_breaks = 1 << '\n' | 1 << '\r';

static Step *step_before(Compiler *compiler, StepKind kind, const Step *next)
{
    Step *step = NEW(compiler->arena, Step);
    *step = (Step){kind, next, .first = next->first, .never_fail = next->never_fail};
    compiler->step_count++;
    return step;
}

static const Step *mark_before(Compiler *compiler, uint32_t mark, const Step *next)
{
    Step *step = step_before(compiler, STEP_MARK, next);
    step->mark = mark;
    return step;
}

static const Step *past_marks(const Step *step)
{
    while (step->kind == STEP_MARK || step->kind == STEP_JOIN)
        step = step->next;
    return step;
}

static const Step *compile_literal(Compiler *compiler, const RegexNode *node, const Step *next)
{
    bool merges = next->kind == STEP_TEXT;
    Step *step = step_before(compiler, STEP_TEXT, merges ? next->next : next);
    step->text = text_join(compiler->arena, (Str[]){node->literal, next->text}, 1 + merges);
    step->first = node->set.ascii;
    step->never_fail = false;
    return step;
}

/* `greed` is what follows the quantifier. */
static const Step *compile_run(Compiler *compiler, UInt128 members, uint32_t least, uint32_t most,
                               char greed, const Step *next)
{
    Step *step = step_before(compiler, STEP_RUN, next);
    step->set = byte_set(members | line_breaks); /* No row has any, and so `.` has all. */
    step->least = least;
    step->most = most;
    step->first = least ? members : members | next->first;
    step->never_fail &= !least;
    if (least == most || greed == '+' ||
        (next->never_fail ? greed != '?' : !(members & next->first)))
        return step;
    if (past_marks(next)->kind != STEP_TEXT || compiler->choice_depth)
        return NULL;
    step->kind = greed == '?' ? STEP_RUN_TO_FIRST : STEP_RUN_TO_LAST;
    step->text = past_marks(next)->text;
    step->leaves_doubt = true;
    return step;
}

static bool may_be_empty(const RegexNode *node)
{
    size_t empty = 0;
    for (size_t i = 0; i < node->children.count; i++)
        empty += may_be_empty(node->children.items[i]);
    if (node->kind == REGEX_CHOICE || node->kind == REGEX_REPEAT)
        return empty || (node->kind == REGEX_REPEAT && !node->least);
    return node->kind != REGEX_SET && empty == node->children.count;
}

static const Step *compile(Compiler *compiler, const RegexNode *node, const Step *next);

/* A branch is tried when those before it have failed, so within it there must be no doubt. */
static const Step *compile_choice(Compiler *compiler, RegexNode *const *branches, size_t count,
                                  const Step *next)
{
    Step *step = step_before(compiler, STEP_CHOICE, step_before(compiler, STEP_JOIN, next));
    step->first = 0;
    step->never_fail = false;
    compiler->choice_depth++;
    for (size_t i = 0; i < count; i++) {
        const Step *branch = compile(compiler, branches[i], step->next);
        if (!branch)
            return NULL;
        LIST_ADD(compiler->arena, step->branches, branch);
        step->leaves_doubt |=
            step->first & branch->first || (i + 1 < count && may_be_empty(branches[i]));
        step->first |= branch->first;
        step->never_fail |= branch->never_fail;
    }
    return --compiler->choice_depth && step->leaves_doubt ? NULL : step;
}

static const Step *compile_repeat(Compiler *compiler, const RegexNode *node, const Step *next)
{
    RegexNode *body = node->children.items[0], nothing = {REGEX_SEQUENCE};
    if (body->kind == REGEX_SET)
        return compile_run(compiler, body->set.ascii, node->least, node->most, *node->text, next);
    if (*node->text || may_be_empty(body))
        return NULL;
    if (node->least == 0 && node->most == 1)
        return compile_choice(compiler, (RegexNode *[]){body, &nothing}, 2, next);
    if (node->least != node->most || node_has_captures(body))
        return NULL;
    for (uint32_t i = 0; i < node->least && next; i++)
        next = compile(compiler, body, next);
    return next;
}

static const Step *compile(Compiler *compiler, const RegexNode *node, const Step *next)
{
    RegexNode *const *children = node->children.items;
    if (compiler->step_count > MOST_STEPS)
        return NULL;
    switch (node->kind) {
    case REGEX_SET:
        return node->literal.size ? compile_literal(compiler, node, next)
                                  : compile_run(compiler, node->set.ascii, 1, 1, 0, next);
    case REGEX_SEQUENCE:
        for (size_t i = node->children.count; i-- && next;)
            next = compile(compiler, children[i], next);
        return next;
    case REGEX_CHOICE: return compile_choice(compiler, children, node->children.count, next);
    case REGEX_REPEAT: return compile_repeat(compiler, node, next);
    case REGEX_CAPTURE:
        next = compile(compiler, children[0], mark_before(compiler, 2 * node->group + 1, next));
        return next ? mark_before(compiler, 2 * node->group, next) : NULL;
    case REGEX_ANCHOR: {
        if (!node->is_end && strcmp(node->text, "\\A") != 0)
            return NULL;
        Step *step = step_before(compiler, node->is_end ? STEP_AT_END : STEP_AT_START, next);
        step->first = node->is_end ? 0 : ALL_ASCII; /* Any run before `^` may have to go back. */
        step->never_fail = false;
        return step;
    }
    default: return NULL;
    }
}

const Steps *steps_compile(Arena *arena, const RegexTree *tree, RegexMode mode)
{
    static const Step accept = {STEP_ACCEPT, .never_fail = true}, whole = {STEP_AT_END, &accept};
    Compiler compiler = {arena};
    RegexNode *root = tree->root, group_zero = {REGEX_CAPTURE, {&root, 1}};
    Steps steps = {compile(&compiler, &group_zero, mode == REGEX_WHOLE ? &whole : &accept),
                   2 * (tree->group_names.count + 1)};
    if (!steps.first || steps.mark_count > MOST_MARKS)
        return NULL;
    const Step *start = past_marks(steps.first);
    steps.searches = mode == REGEX_SEARCH && start->kind != STEP_AT_START && !start->never_fail;
    steps.leading_text = start->kind == STEP_TEXT ? start->text : STR_EMPTY;
    steps.skipped = byte_set(~start->first);
    return CLONE(arena, &steps);
}

/* ---- Matching ---- */

typedef const char *Places[STEPS_MOST_ROWS];

typedef struct {
    const Str *texts;
    uint8_t *outcomes; /* what each row gets if it fails now */
    Places at, end, marks[MOST_MARKS];
} Rows;

/* Those that have not failed. */
typedef struct {
    uint8_t rows[STEPS_MOST_ROWS];
    size_t count;
} Selection;

static ALWAYS_INLINE bool is_plain(Str text)
{
    for (size_t at = 0;; at += 64) {
        uint64_t odd = 0;
        for (size_t part = 0; part < 64; part += 16) {
            /* The shuffle gives LF and CR back unchanged, and no other ASCII character. */
            __m128i bytes = simd_load(text.data + at + part);
            __m128i breaks = _mm_shuffle_epi8(
                _mm_setr_epi8(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\n', 0, 0, '\r', 0, 0), bytes);
            odd |= (uint64_t)simd_mask(_mm_or_si128(_mm_cmpeq_epi8(breaks, bytes), bytes)) << part;
        }
        if (odd || text.size - at <= 64)
            return !(odd & low_bits(text.size - at));
    }
}

static ALWAYS_INLINE bool stands_at(Str text, const char *at, const char *end)
{
    bool fits = text.size <= (size_t)(end - at);
    if (LIKELY(text.size <= 8))
        return fits & !((load64(at) ^ load64(text.data)) << (64 - 8 * text.size));
    return fits && memcmp(at, text.data, text.size) == 0;
}

static ALWAYS_INLINE bool take_run(const Step *step, StepKind kind, const char **at,
                                   const char *end)
{
    const char *start = *at;
    *at = skip_members(&step->set, start, start + MIN((size_t)(end - start), step->most));
    if (kind == STEP_RUN || (size_t)(*at - start) < step->least)
        return (size_t)(*at - start) >= step->least;
    start += step->least;
    if (kind == STEP_RUN_TO_LAST && *at > start && !stands_at(step->text, *at, end) &&
        stands_at(step->text, *at - 1, end)) {
        --*at; /* the usual case, as in `\[(\S+)\] ` */
        return true;
    }
    Str within = {start, MIN((size_t)(end - start), (size_t)(*at - start) + step->text.size)};
    size_t found = kind == STEP_RUN_TO_LAST ? text_find_last(within, step->text)
                                            : text_find(within, 0, step->text);
    *at = start + (found == NOT_FOUND ? 0 : found);
    return found != NOT_FOUND;
}

/* `kind` is a constant at every call, so each kind has a loop of its own. */
static ALWAYS_INLINE void take_step(const Step *shared, StepKind kind, Rows *restrict rows,
                                    Selection *restrict live)
{
    const Step step = *shared;
    size_t kept = 0;
    for (size_t i = 0, count = live->count; i < count; i++) {
        size_t row = live->rows[i];
        const char *at = rows->at[row], *end = rows->end[row];
        bool passes;
        if (kind == STEP_AT_START || kind == STEP_AT_END) {
            passes = at == (kind == STEP_AT_END ? end : rows->texts[row].data);
        } else if (kind == STEP_TEXT) {
            passes = stands_at(step.text, at, end);
            at += step.text.size;
        } else {
            passes = take_run(&step, kind, &at, end);
        }
        rows->at[row] = at;
        live->rows[kept] = (uint8_t)row;
        kept += passes;
    }
    live->count = kept;
}

static void take_steps(const Step *step, const Step *stop, Rows *rows, Selection *live);

static void clear_marks(const Step *step, const Step *stop, Rows *rows, const Selection *failed)
{
    for (; step != stop; step = step->next) {
        for (size_t i = 0; step->kind == STEP_MARK && i < failed->count; i++)
            rows->marks[step->mark][failed->rows[i]] = NULL;
        for (size_t i = 0; i < step->branches.count; i++)
            clear_marks(step->branches.items[i], step->next, rows, failed);
    }
}

static void take_choice(const Step *step, Rows *rows, Selection *live)
{
    Places start;
    memcpy(start, rows->at, sizeof start);
    uint8_t passed[STEPS_MOST_ROWS] = {0};
    Selection left = *live;
    live->count = 0;
    for (size_t branch = 0; branch < step->branches.count && left.count; branch++) {
        Selection trying = left;
        take_steps(step->branches.items[branch], step->next, rows, &trying);
        memcpy(live->rows + live->count, trying.rows, trying.count);
        live->count += trying.count;
        for (size_t i = 0; i < trying.count; i++)
            passed[trying.rows[i]] = 1;
        size_t failed = 0;
        for (size_t i = 0; i < left.count; i++) {
            left.rows[failed] = left.rows[i];
            failed += !passed[left.rows[i]];
        }
        left.count = failed;
        for (size_t i = 0; i < failed; i++)
            rows->at[left.rows[i]] = start[left.rows[i]];
        clear_marks(step->branches.items[branch], step->next, rows, &left);
    }
}

static void set_outcomes(Rows *rows, const Selection *live, uint8_t outcome)
{
    uint8_t *outcomes = rows->outcomes;
    for (size_t i = 0, count = live->count; i < count; i++)
        outcomes[live->rows[i]] = outcome;
}

static void take_steps(const Step *step, const Step *stop, Rows *rows, Selection *live)
{
    for (; step != stop && live->count; step = step->next) {
        switch (step->kind) {
        case STEP_TEXT: take_step(step, STEP_TEXT, rows, live); break;
        case STEP_RUN: take_step(step, STEP_RUN, rows, live); break;
        case STEP_RUN_TO_LAST: take_step(step, STEP_RUN_TO_LAST, rows, live); break;
        case STEP_RUN_TO_FIRST: take_step(step, STEP_RUN_TO_FIRST, rows, live); break;
        case STEP_AT_START: take_step(step, STEP_AT_START, rows, live); break;
        case STEP_AT_END: take_step(step, STEP_AT_END, rows, live); break;
        case STEP_CHOICE: take_choice(step, rows, live); break;
        case STEP_ACCEPT: set_outcomes(rows, live, 1); break;
        case STEP_JOIN: break;
        case STEP_MARK:
            for (size_t i = 0, count = live->count; i < count; i++)
                rows->marks[step->mark][live->rows[i]] = rows->at[live->rows[i]];
            break;
        }
        if (step->leaves_doubt)
            set_outcomes(rows, live, IN_DOUBT);
    }
}

/* A search tries only the first place at which a match could start. */
static void find_starts(const Steps *steps, Rows *rows, const Selection *live)
{
    for (size_t i = 0; i < live->count; i++) {
        size_t row = live->rows[i];
        Str text = rows->texts[row];
        rows->at[row] = steps->leading_text.size
                            ? text.data + MIN(text_find(text, 0, steps->leading_text), text.size)
                            : skip_members(&steps->skipped, text.data, str_end(text));
        rows->outcomes[row] = rows->at[row] == str_end(text) ? 0 : IN_DOUBT;
    }
}

void steps_match(const Steps *steps, const Str *texts, size_t count, Matches out)
{
    Rows rows;
    rows.texts = texts;
    rows.outcomes = out.matched;
    memset(rows.marks[2 * out.first_group], 0, 2 * out.group_count * sizeof(Places));
    Selection live = {0};
    for (size_t i = 0; i < count; i++) {
        bool plain = is_plain(texts[i]);
        rows.at[i] = texts[i].data;
        rows.end[i] = str_end(texts[i]);
        out.matched[i] = plain ? 0 : IN_DOUBT;
        live.rows[live.count] = (uint8_t)i;
        live.count += plain;
    }
    if (steps->searches)
        find_starts(steps, &rows, &live);
    take_steps(steps->first, NULL, &rows, &live);
    for (size_t group = 0; group < out.group_count; group++) {
        const char **starts = rows.marks[2 * (out.first_group + group)];
        const char **ends = rows.marks[2 * (out.first_group + group) + 1];
        for (size_t i = 0; i < count; i++)
            out.groups[i * out.group_count + group] =
                out.matched[i] == 1 && starts[i] ? str_between(starts[i], ends[i]) : (Str){0};
    }
}
