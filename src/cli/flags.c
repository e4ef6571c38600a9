#include "cli/flags.h"

#include "data/number_parse.h"
#include "optimize/optimize.h"

enum { MOST_THREADS = 1024 };

typedef struct {
    const char *name, *short_name;
    const char *value_name; /* NULL if it takes none */
    bool (*apply)(Command *command, const char *value, Error *error);
    const char *help;
} Flag;

/* A positive number, which may end in k, m, g or t. */
static bool read_size(const char *text, size_t most, size_t *size, Error *error)
{
    static const char units[] = "kmgt";
    Str digits = {text, strspn(text, "0123456789")};
    const char *suffix = str_end(digits), *unit = *suffix ? strchr(units, *suffix | 0x20) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    int64_t number;
    if (!parse_exact_long(digits, &number) || number < 1 || (size_t)number > most >> shift ||
        suffix[unit != NULL])
        return error_set(error, "'%s' is not a number from 1 to %zu", text, most);
    *size = (size_t)number << shift;
    return true;
}

static bool set_parameter(Command *command, const char *value, Error *error)
{
    return parameters_assign(command->arena, &command->options.parameters, value, error);
}
static bool set_threads(Command *command, const char *value, Error *error)
{
    return read_size(value, MOST_THREADS, &command->options.settings.threads, error);
}
static bool set_memory(Command *command, const char *value, Error *error)
{
    return read_size(value, (size_t)1 << 50, &command->options.settings.memory_bytes, error);
}
static bool set_batch(Command *command, const char *value, Error *error)
{
    return read_size(value, 1 << 20, &command->options.settings.batch_rows, error);
}
static bool set_piece(Command *command, const char *value, Error *error)
{
    return read_size(value, 256 << 20, &command->options.settings.piece_bytes, error);
}
static bool set_rule(Command *command, const char *value, Error *error)
{
    return rules_named(value, &command->options.rules_off, error);
}
static bool set_strict(Command *command, const char *value, Error *error)
{
    return command->options.settings.strict = true;
}
static bool set_lenient(Command *command, const char *value, Error *error)
{
    return command->options.settings.lenient = true;
}
static bool set_stop(Command *command, const char *value, Error *error)
{
    return command->options.stop_on_failure = true;
}
static bool set_help(Command *command, const char *value, Error *error)
{
    return command->wants_help = true;
}
static bool set_version(Command *command, const char *value, Error *error)
{
    return command->wants_version = true;
}

static bool set_script(Command *command, const char *value, Error *error)
{
    if (command->script_path)
        return error_set(error, "there are two scripts, '%s' and '%s'", command->script_path,
                         value);
    command->script_path = value;
    return true;
}

static const Flag flags[] = {
    {"file", "f", "SCRIPT", set_script, "the script to run"},
    {"param", "p", "NAME=VALUE", set_parameter, "gives $NAME a value"},
    {"strict", NULL, NULL, set_strict, "stop at any value that would be dropped or changed"},
    {"lenient", NULL, NULL, set_lenient,
     "go on as Pig does where numbers overflow or columns shift"},
    {"stop_on_failure", "F", NULL, set_stop, "stop all outputs when one fails"},
    {"threads", NULL, "N", set_threads, "how many to use (default: all processors)"},
    {"memory", NULL, "SIZE", set_memory,
     "spill to disk beyond this, such as 512m (default: half of all)"},
    {"optimizer_off", "t", "RULE", set_rule, "turn off a rule of the optimizer, or All"},
    {"batch_rows", NULL, "N", set_batch, "rows in a batch (default: 2048)"},
    {"piece_bytes", NULL, "SIZE", set_piece, "input that a thread takes at a time (default: 256k)"},
    {"version", "i", NULL, set_version, "print the version"},
    {"help", "h", NULL, set_help, "print this"},
};

static const Flag *find_flag(const char *argument, Error *error)
{
    Suggestion suggestion = {.typed = argument + 1 + (argument[1] == '-')};
    for (const Flag *flag = flags; flag < flags + LENGTH(flags); flag++) {
        if (strcmp(flag->name, suggestion.typed) == 0 ||
            (flag->short_name && strcmp(flag->short_name, suggestion.typed) == 0))
            return flag;
        suggestion_offer(&suggestion, flag->name);
    }
    error_set(error, "there is no flag %s", argument);
    error_hint(error, suggestion.nearest ? "Did you mean -%s?" : "-help lists the flags.",
               suggestion.nearest);
    return NULL;
}

bool flags_parse(Command *command, int count, char *const *arguments, Error *error)
{
    for (int i = 1; i < count; i++) {
        const Flag *flag = arguments[i][0] == '-' ? find_flag(arguments[i++], error) : &flags[0];
        if (!flag)
            return false;
        i -= !flag->value_name;
        if (i == count)
            return error_set(error, "-%s must be followed by %s", flag->name, flag->value_name);
        if (!flag->apply(command, arguments[i], error))
            return false;
    }
    return true;
}

void flags_help(Buffer *out)
{
    enum { HELP_COLUMN = 28 };
    buffer_add_text(out, "Runs a Pig Latin script.\n\nusage: trotter [flags] SCRIPT\n\n");
    for (const Flag *flag = flags; flag < flags + LENGTH(flags); flag++) {
        size_t start = out->size;
        buffer_printf(out, flag->short_name ? "  -%s, " : "      ", flag->short_name);
        buffer_printf(out, "-%s %s", flag->name, flag->value_name ? flag->value_name : "");
        buffer_printf(out, "%*s %s\n", (int)(HELP_COLUMN - MIN(HELP_COLUMN, out->size - start)), "",
                      flag->help);
    }
}
