/* InvokeForString and its kin, which in Pig call any static Java method. Here the usual methods are
 * functions like any other, and binding an invoker chooses one of them in its place. */
#include "functions/numbers.h"
#include "functions/urls.h"

#include "data/number_parse.h"
#include "data/print.h"
#include "data/value.h"

#include <glib.h>

static const Cause cause_no_number = {"a Java method was given text that is no number of its type",
                                      "A cast gives null for such text instead."};

static bool parse_in_base(Str text, int base, int64_t *value)
{
    int64_t sign = str_starts_with(text, "-") ? -1 : 1;
    text = str_from(text, sign < 0 || str_starts_with(text, "+"));
    *value = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        int digit = is_digit(c) ? c - '0' : is_letter(c) ? (c | 0x20) - 'a' + 10 : base;
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, sign * digit, value))
            return false;
    }
    return text.size && base >= 2 && base <= 36;
}

static bool parse_number(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        int64_t whole = 0;
        bool is_read =
            out->kind == KIND_DOUBLE ? parse_double(text, &out->doubles[i])
            : out->kind == KIND_FLOAT
                ? parse_float(text, &out->floats[i])
                : parse_in_base(text, call->arg_count > 1 ? call->args[1]->ints[i] : 10, &whole);
        if (out->kind == KIND_LONG)
            out->longs[i] = whole;
        else if (out->kind == KIND_INT)
            is_read &= (out->ints[i] = (int32_t)whole) == whole;
        if (!is_read)
            return context_fail(call->context, &cause_no_number, value_text(KIND_CHARARRAY, text));
    }
    return true;
}

/* Base 0 stands for the second argument, and for a sign in place of two's complement. */
static bool print_in_base(Call *call, Vector *out, unsigned fixed_base)
{
    const Vector *numbers = call->args[0];
    for (size_t i = 0; i < call->row_count; i++) {
        unsigned base = fixed_base ? fixed_base : (unsigned)call->args[1]->ints[i];
        base = base >= 2 && base <= 36 ? base : 10;
        int64_t value = numbers->kind == KIND_LONG ? numbers->longs[i] : numbers->ints[i];
        bool negative = !fixed_base && value < 0;
        uint64_t rest =
            negative ? -(uint64_t)value : (uint64_t)value & low_bits(8 * kind_width(numbers->kind));
        char *end = (char *)arena_allocate(call->context->arena, 65) + 65, *start = end;
        do
            *--start = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base];
        while (rest /= base);
        if (negative)
            *--start = '-';
        out->texts[i] = str_between(start, end);
    }
    return true;
}

static bool print_binary(Call *call, Vector *out) { return print_in_base(call, out, 2); }
static bool print_octal(Call *call, Vector *out) { return print_in_base(call, out, 8); }
static bool print_hexadecimal(Call *call, Vector *out) { return print_in_base(call, out, 16); }
static bool print_signed(Call *call, Vector *out) { return print_in_base(call, out, 0); }

static bool print_value(Call *call, Vector *out)
{
    *out = *vector_text(call->context->arena, call->args[0]);
    out->kind = KIND_CHARARRAY;
    return true;
}

static bool count_bits(Call *call, Vector *out)
{
    const Vector *numbers = call->args[0];
    for (size_t i = 0; i < call->row_count; i++)
        out->ints[i] = __builtin_popcountll(
            numbers->kind == KIND_LONG ? (uint64_t)numbers->longs[i] : (uint32_t)numbers->ints[i]);
    return true;
}

#define WHOLE_METHODS(class, type)                                                                 \
    {"java.lang." class ".valueOf", "(chararray, int?) -> " type, parse_number},                   \
        {"java.lang." class ".toString", "(" type ") -> chararray", print_value},                  \
        {"java.lang." class ".toString", "(" type ", int) -> chararray", print_signed},            \
        {"java.lang." class ".toBinaryString", "(" type ") -> chararray", print_binary},           \
        {"java.lang." class ".toOctalString", "(" type ") -> chararray", print_octal},             \
        {"java.lang." class ".toHexString", "(" type ") -> chararray", print_hexadecimal},         \
    {                                                                                              \
        "java.lang." class ".bitCount", "(" type ") -> int", count_bits                            \
    }

static const Function java_methods[] = {
    {"java.net.URLDecoder.decode", "(chararray, chararray?) -> chararray", url_decode},
    {"java.net.URLEncoder.encode", "(chararray, chararray?) -> chararray", url_encode},
    {"java.lang.Integer.parseInt", "(chararray, int?) -> int", parse_number},
    {"java.lang.Long.parseLong", "(chararray, int?) -> long", parse_number},
    {"java.lang.Float.parseFloat", "(chararray) -> float", parse_number},
    {"java.lang.Float.valueOf", "(chararray) -> float", parse_number},
    {"java.lang.Float.toString", "(float) -> chararray", print_value},
    {"java.lang.Double.parseDouble", "(chararray) -> double", parse_number},
    {"java.lang.Double.valueOf", "(chararray) -> double", parse_number},
    {"java.lang.Double.toString", "(double) -> chararray", print_value},
    {"java.lang.String.valueOf", "(any) -> chararray", print_value},
    WHOLE_METHODS("Integer", "int"),
    WHOLE_METHODS("Long", "long"),
    {.summary = "Java methods"},
};

static bool has_function(const Function *const *families, const char *name)
{
    for (; *families; families++)
        for (const Function *row = *families; row->name; row++)
            if (strcmp(row->name, name) == 0)
                return true;
    return false;
}

/* Piggybank has the methods of Math, most of them in capitals. */
static const char *math_function(Arena *arena, const char *method)
{
    static const char class[] = "java.lang.Math.";
    if (!str_starts_with(str_of(method), class))
        return NULL;
    char *name = arena_printf(arena, PIGGYBANK_MATH "%s", method + strlen(class));
    if (has_function(builtin_families, name))
        return name;
    for (char *c = name + strlen(PIGGYBANK_MATH); *c; c++)
        *c = g_ascii_toupper(*c);
    return has_function(builtin_families, name) ? name : NULL;
}

/* Gives the arguments the types that DEFINE lists. */
static bool declare_arguments(Binding *binding, const char *method, const char *types)
{
    size_t count = 0;
    for (const char *c = types; *(c += strspn(c, " ")); count++) {
        Str word = {c, strcspn(c, " ")};
        c += word.size;
        Kind kind = str_is_ignoring_case(word, "string") ? KIND_CHARARRAY : kind_named(word);
        if (kind != KIND_CHARARRAY && (kind < KIND_INT || kind > KIND_DOUBLE))
            return error_set(binding->error,
                             "an invoker takes String, int, long, float and double, not %.*s",
                             STR_ARGS(word));
        if (count >= binding->arg_count)
            continue;
        Kind given = binding->args[count].type->kind;
        if (given != kind && !kind_is_untyped(given) &&
            !(kind_is_number(given) && given < kind && kind_is_number(kind)))
            return error_set(binding->error,
                             "argument %zu of %s is declared as %.*s, but is of type %s", count + 1,
                             method, STR_ARGS(word), kind_name(given));
        binding->args[count].type = type_of(kind);
    }
    return count == binding->arg_count ||
           error_set(binding->error, "%s is declared with %zu arguments, but is given %zu", method,
                     count, binding->arg_count);
}

static bool bind_invoker(Binding *binding)
{
    static const Function *const methods[] = {java_methods, NULL};
    BoundFunction invoker = binding->bound;
    if (!binding->option_count)
        return error_set(
            binding->error,
            "%s needs a DEFINE that names a Java method and the types of its arguments",
            invoker.function->name);
    const char *method = binding->options[0], *math = math_function(binding->arena, method);
    bool is_static =
        binding->option_count < 3 || str_is_ignoring_case(str_of(binding->options[2]), "true");
    if (!is_static || (!math && !has_function(methods, method))) {
        error_set(binding->error, "Trotter has no native form of the Java method %s", method);
        binding->error->lacks_function = true; /* so Pig's own invoker is looked for */
        return error_hint(
            binding->error,
            "It has URLDecoder.decode, URLEncoder.encode, the methods of Math, and those "
            "of Integer, Long, Float, Double and String that parse and print numbers. Others need "
            "Pig's jars, which `make jars` fetches.");
    }
    if (!declare_arguments(binding, method, binding->option_count > 1 ? binding->options[1] : ""))
        return false;
    binding->option_count = 0;
    if (!function_resolve(math ? builtin_families : methods, math ? math : method, binding))
        return false;
    return binding->bound.result->kind == invoker.result->kind ||
           error_set(binding->error, "%s gives %s, so %s cannot call it", method,
                     kind_name(binding->bound.result->kind), invoker.function->name);
}

const Function invoker_functions[] = {
    {"InvokeForString", "(any...) -> chararray", NULL, FUNCTION_TAKES_OPTIONS,
     "Calls the static Java method that DEFINE names, with its argument types: one of "
     "`URLDecoder`, "
     "`URLEncoder` or `Math`, or one that parses or prints a number. Any other [needs "
     "Java](jars.md).",
     bind_invoker},
    {"InvokeForInt", "(any...) -> int", NULL, FUNCTION_TAKES_OPTIONS, "As InvokeForString.",
     bind_invoker},
    {"InvokeForLong", "(any...) -> long", NULL, FUNCTION_TAKES_OPTIONS, "As InvokeForString.",
     bind_invoker},
    {"InvokeForFloat", "(any...) -> float", NULL, FUNCTION_TAKES_OPTIONS, "As InvokeForString.",
     bind_invoker},
    {"InvokeForDouble", "(any...) -> double", NULL, FUNCTION_TAKES_OPTIONS, "As InvokeForString.",
     bind_invoker},
    {.summary = "Java methods"},
};
