/* Piggybank's functions that test a value, or choose a label for it. */
#include "functions/text.h"

#include "data/number_parse.h"
#include "data/value.h"
#include "io/file.h"
#include "io/listing.h"

#include <glib.h>

typedef bool TextTest(Str text);

static size_t count_digits(Str text)
{
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

static bool is_numeric(Str text)
{
    text = str_from(text, text.size && text.data[0] == '-');
    size_t whole = count_digits(text);
    if (!whole || whole == text.size)
        return whole;
    Str fraction = str_from(text, whole + 1);
    return text.data[whole] == '.' && fraction.size && count_digits(fraction) == fraction.size;
}

static bool is_int(Str text)
{
    int64_t value;
    return parse_exact_long(text, &value) && value == (int32_t)value;
}

static bool is_long(Str text) { return parse_exact_long(text, &(int64_t){0}); }
static bool is_real(Str text) { return parse_double(text, &(double){0}); }

/* Null text is empty, and so fails every test. */
static ALWAYS_INLINE bool test_texts(Call *call, Vector *out, TextTest *test)
{
    for (size_t i = 0; i < call->row_count; i++)
        out->booleans[i] = test(call->args[0]->texts[i]);
    return true;
}

static bool test_numeric(Call *call, Vector *out) { return test_texts(call, out, is_numeric); }
static bool test_int(Call *call, Vector *out) { return test_texts(call, out, is_int); }
static bool test_long(Call *call, Vector *out) { return test_texts(call, out, is_long); }
static bool test_real(Call *call, Vector *out) { return test_texts(call, out, is_real); }

/* Decode, Bin and BinCond take pairs of a test and a label, and last a label for all other rows. */
typedef struct {
    size_t first_test, first_label;
    bool (*passes)(const Vector *subject, const Vector *test, size_t row);
} Choosing;

static bool equals(const Vector *subject, const Vector *test, size_t row)
{
    if (subject->kind != test->kind) /* as Java's equals() has it */
        return false;
    if (subject->kind == KIND_CHARARRAY)
        return str_equal(subject->texts[row], test->texts[row]);
    size_t width = kind_width(subject->kind);
    return memcmp((char *)subject->data + row * width, (char *)test->data + row * width, width) ==
           0;
}

static bool is_at_most(const Vector *subject, const Vector *test, size_t row)
{
    return subject->doubles[row] <= test->doubles[row];
}

static bool is_true(const Vector *subject, const Vector *test, size_t row)
{
    return test->booleans[row];
}

static bool choose(Call *call, Vector *out)
{
    const Choosing *how = call->bound->data;
    Vector *const *args = call->args;
    size_t last = call->arg_count - 1;
    for (size_t i = 0; i < call->row_count; i++) {
        size_t test = how->first_test, label = how->first_label;
        bool is_known = args[0]->valid[i];
        for (; test < last && is_known; test += 2, label += 2)
            if ((is_known = args[test]->valid[i]) && how->passes(args[0], args[test], i))
                break;
        const Vector *chosen = args[test < last ? label : last];
        out->valid[i] = is_known && chosen->valid[i];
        out->texts[i] = is_known ? chosen->texts[i] : STR_EMPTY;
    }
    return true;
}

/* For Decode. An untyped value is read as the first one that is listed. */
static Kind compared_kind(Kind given, Kind first_listed)
{
    Kind kind = kind_is_untyped(given) ? first_listed : given;
    return kind >= KIND_BOOLEAN && kind <= KIND_DOUBLE ? kind : KIND_CHARARRAY;
}

/* Asks for labels as text, and for the rest as `tested`, unless that is KIND_ANY. */
static bool bind_choosing(Binding *binding, const Choosing *how, Kind tested)
{
    const char *name = binding->bound.function->name;
    size_t count = binding->arg_count, before_pairs = MIN(how->first_test, how->first_label);
    if (count < before_pairs + 3 || (count - before_pairs) % 2 == 0) {
        error_set(binding->error, "%s does not take %zu arguments", name, count);
        return error_hint(binding->error, "%s", binding->bound.function->summary);
    }
    for (size_t i = 0; i < count; i++) {
        bool is_label = i + 1 == count || (i >= before_pairs && i % 2 == how->first_label % 2);
        Kind given = binding->args[i].type->kind, wanted = is_label ? KIND_CHARARRAY : tested;
        if (wanted == KIND_ANY)
            wanted = compared_kind(given, binding->args[1].type->kind);
        if (given != wanted && !kind_is_untyped(given) &&
            !(kind_is_number(given) && wanted == KIND_DOUBLE))
            return error_set(binding->error, "argument %zu of %s must be %s, not %s", i + 1, name,
                             kind_name(wanted), kind_name(given));
        binding->args[i].type = type_of(wanted);
    }
    binding->bound.data = how;
    return true;
}

static const Choosing by_value = {1, 2, equals}, by_bound = {2, 1, is_at_most},
                      by_condition = {0, 1, is_true};

static bool bind_decode(Binding *binding) { return bind_choosing(binding, &by_value, KIND_ANY); }
static bool bind_bin(Binding *binding) { return bind_choosing(binding, &by_bound, KIND_DOUBLE); }
static bool bind_conditions(Binding *binding)
{
    return bind_choosing(binding, &by_condition, KIND_BOOLEAN);
}

static void free_table(void *table) { g_hash_table_destroy(table); }

static bool add_lines(Context *context, const char *directory, Str location, GHashTable *lines)
{
    Strings patterns =
        listing_patterns(context->arena, directory, str_to_c(context->arena, location));
    InputFiles files = {0};
    if (!listing_expand(context->arena, &patterns, &files, context->error))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        Str text;
        if (!file_read_whole(context->arena, files.items[i].path, &text, context->error))
            return false;
        char *copy = str_to_c(context->lasting, text), *rest;
        for (char *line; (line = strtok_r(copy, "\r\n", &rest)); copy = NULL)
            g_hash_table_add(lines, line);
    }
    return true;
}

/* As in Pig, the first row names the files. They are read then, as a STORE may have made them. */
static bool look_up_in_files(Call *call, Vector *out)
{
    Context *context = call->context;
    GHashTable **lines = context_local(context, call->bound, sizeof *lines);
    if (!*lines) {
        arena_defer(context->lasting, free_table,
                    *lines = g_hash_table_new(g_str_hash, g_str_equal));
        for (size_t arg = 1; arg < call->arg_count; arg++)
            if (!add_lines(context, call->bound->data, call->args[arg]->texts[0], *lines))
                return false;
    }
    for (size_t i = 0; i < call->row_count; i++)
        out->ints[i] =
            g_hash_table_contains(*lines, str_to_c(context->arena, call->args[0]->texts[i]));
    return true;
}

static bool bind_look_up(Binding *binding)
{
    binding->bound.data = binding->directory;
    return true;
}

enum { TESTS = FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS };

const Function classifying_functions[] = {
    {PIGGYBANK "IsNumeric", "(chararray) -> boolean", test_numeric, TESTS,
     "Whether the text is digits, with an optional minus and fraction; false for null."},
    {PIGGYBANK "IsInt", "(chararray) -> boolean", test_int, TESTS,
     "Whether Java reads the text as an int; false for null."},
    {PIGGYBANK "IsLong", "(chararray) -> boolean", test_long, TESTS,
     "Whether Java reads the text as a long; false for null."},
    {PIGGYBANK "IsFloat", "(chararray) -> boolean", test_real, TESTS,
     "Whether Java reads the text as a float; false for null."},
    {PIGGYBANK "IsDouble", "(chararray) -> boolean", test_real, TESTS,
     "Whether Java reads the text as a double; false for null."},
    {PIGGYBANK "decode.Decode", "(any...) -> chararray", choose, TESTS,
     "Takes x, pairs of a value and a label, and a last label; gives that of the first value equal "
     "to x.",
     bind_decode},
    {PIGGYBANK "decode.Bin", "(any...) -> chararray", choose, TESTS,
     "Takes x, pairs of a label and a bound, and a last label; gives that of the first bound that "
     "x does not exceed.",
     bind_bin},
    {PIGGYBANK "decode.BinCond", "(any...) -> chararray", choose, TESTS,
     "Takes pairs of a condition and a label, and a last label; gives that of the first condition "
     "that holds.",
     bind_conditions},
    {PIGGYBANK "string.LookupInFiles", "(chararray, chararray, chararray...) -> int",
     look_up_in_files, FUNCTION_VOLATILE,
     "1 if the text is a line of one of the named files, else 0.", bind_look_up},
    {.summary = "Tests and labels for text"},
};
