#include "cli/flags.h"

#include "cli/driver.h"
#include "data/number_parse.h"
#include "optimize/optimize.h"

typedef struct {
    const char *name, *short_name;
    const char *value_name; /* NULL if it takes none */
    bool (*apply)(Command *command, const char *value, Error *error);
    const char *help; /* NULL for those of Pig's that have nothing to do here */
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
    LIST_ADD(command->arena, command->options.assignments, value);
    return true;
}
static bool add_binding(Command *command, const char *value, Error *error)
{
    LIST_ADD(command->arena, command->options.bindings, value);
    return strchr(value, '=') || error_set(error, "-bind must be followed by NAME=VALUE");
}
static bool set_outputs(Command *command, const char *value, Error *error)
{
    return (command->options.outputs_path = value);
}
/* So that a forgotten name does not put the page in place of the script. */
static bool set_report(Command *command, const char *value, Error *error)
{
    command->options.report_path = value;
    return str_ends_with(str_of(value), ".html") || str_ends_with(str_of(value), ".htm") ||
           error_set(error, "-report must be followed by a name that ends in .html, not '%s'",
                     value);
}
static bool set_variable_names(Command *command, const char *value, Error *error)
{
    return command->wants_variable_names = true;
}
static bool add_parameter_file(Command *command, const char *value, Error *error)
{
    LIST_ADD(command->arena, command->options.parameter_files, value);
    return true;
}
static bool add_property_file(Command *command, const char *value, Error *error)
{
    LIST_ADD(command->arena, command->property_files, value);
    return true;
}
static bool set_check(Command *command, const char *value, Error *error)
{
    return (command->options.goal = GOAL_CHECK);
}
static bool set_dry_run(Command *command, const char *value, Error *error)
{
    return (command->options.goal = GOAL_EXPAND);
}
static bool set_inspect(Command *command, const char *value, Error *error)
{
    return (command->options.goal = GOAL_INSPECT);
}
static bool ignore(Command *command, const char *value, Error *error) { return true; }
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
static bool set_functions(Command *command, const char *value, Error *error)
{
    return command->wants_functions = true;
}

static bool add_script(Command *command, const char *value, Error *error)
{
    if (!command->scripts.count && !command->driver)
        command->driver = driver_for_file(value);
    LIST_ADD(command->arena, command->scripts, value);
    return true;
}

static bool add_text(Command *command, const char *value, Error *error)
{
    command->text =
        command->text ? arena_printf(command->arena, "%s %s", command->text, value) : value;
    return command->options.keeps_dollars = true;
}

static bool add_property(Command *command, const char *value, Error *error)
{
    const char *equals = strchrnul(value, '=');
    LIST_ADD(command->arena, command->properties,
             (Property){str_to_c(command->arena, str_between(value, equals)), equals + !!*equals});
    return true;
}

static bool set_mode(Command *command, const char *value, Error *error)
{
    static const struct {
        const char *name;
        ClusterKind kind;
    } modes[] = {{"local", CLUSTER_NONE},          {"tez_local", CLUSTER_NONE},
                 {"spark", CLUSTER_SPARK},         {"spark_local", CLUSTER_SPARK_LOCAL},
                 {"mapreduce", CLUSTER_MAPREDUCE}, {"mapred", CLUSTER_MAPREDUCE},
                 {"mr", CLUSTER_MAPREDUCE}};
    for (size_t i = 0; i < LENGTH(modes); i++) {
        if (str_is_ignoring_case(str_of(value), modes[i].name)) {
            command->options.cluster = modes[i].kind;
            return true;
        }
    }
    if (str_is_ignoring_case(str_of(value), "tez"))
        error_set(error, "-x %s is not supported", value);
    else
        error_set(error, "there is no mode named %s", value);
    return error_hint(error, "-x local, the default, runs on all processors of this machine; "
                             "-x spark and -x mapreduce run on a cluster.");
}

static bool set_embedded(Command *command, const char *value, Error *error)
{
    command->driver = DRIVER_PYTHON;
    return str_is_ignoring_case(str_of(value), "jython") ||
           str_is_ignoring_case(str_of(value), "python") ||
           error_set(error, "-embedded takes jython or python, not %s", value);
}

static const Flag flags[] = {
    {"file", "f", "SCRIPT", add_script, "the script to run; - or none for standard input"},
    {"execute", "e", "TEXT...", add_text, "run the rest of the line as a script"},
    {"param", "p", "NAME=VALUE", set_parameter, "give $NAME a value"},
    {"param_file", "m", "FILE", add_parameter_file,
     "the same for each NAME = VALUE line of a file"},
    {"D", NULL, "KEY=VALUE", add_property, "set a property, as SET does"},
    {"propertyFile", "P", "FILE", add_property_file, "the same for each line of a file"},
    {"check", "c", NULL, set_check, "run nothing, and list all that each script lacks"},
    {"dryrun", "r", NULL, set_dry_run, "run nothing, and write SCRIPT.substituted and .expanded"},
    {"inspect", NULL, NULL, set_inspect,
     "run nothing, but answer DESCRIBE, EXPLAIN and ILLUSTRATE"},
    {"exectype", "x", "MODE", set_mode, "local (the default), spark, spark_local or mapreduce"},
    {"strict", NULL, NULL, set_strict, "stop at any value that would be dropped or changed"},
    {"lenient", NULL, NULL, set_lenient,
     "go on as Pig does where numbers overflow or columns shift"},
    {"stop_on_failure", "F", NULL, set_stop, "stop all outputs when one fails"},
    {"report", NULL, "FILE.html", set_report,
     "write a page with the rows, time and memory of each step"},
    {"threads", NULL, "N", set_threads, "how many to use (default: all processors)"},
    {"memory", NULL, "SIZE", set_memory,
     "spill to disk beyond this, such as 512m (default: half of all)"},
    {"optimizer_off", "t", "RULE", set_rule, "turn off a rule of the optimizer, or All"},
    {"batch_rows", NULL, "N", set_batch, "rows in a batch (default: 2048)"},
    {"piece_bytes", NULL, "SIZE", set_piece, "input that a thread takes at a time (default: 256k)"},
    {"embedded", "g", "jython", set_embedded, "the script is a Python driver, whatever its name"},
    {"variable_names", NULL, NULL, set_variable_names,
     "name a Piglet program's relations after its variables"},
    {"bind", NULL, "NAME=VALUE", add_binding, "as -param, but take the value as it stands"},
    {"outputs", NULL, "FILE", set_outputs, "list there what each STORE wrote, for a driver"},
    {"functions", NULL, NULL, set_functions, "print the reference of all functions"},
    {"version", "i", NULL, set_version, "print the version"},
    {"help", "h", NULL, set_help, "print this"},
    {"no_multiquery", "M", NULL, ignore},
    {"no_fetch", "N", NULL, ignore},
    {"brief", "b", NULL, ignore},
    {"verbose", "v", NULL, ignore},
    {"warning", "w", NULL, ignore},
    {"debug", "d", "LEVEL", ignore},
    {"logfile", "l", "PATH", ignore},
    {"log4jconf", "4", "FILE", ignore},
    {"useHCatalog", NULL, NULL, ignore},
    {"printCmdDebug", NULL, NULL, ignore},
};

static const Flag *find_flag(Arena *arena, Str name, Error *error)
{
    Suggestion suggestion = {.typed = str_to_c(arena, name)};
    for (const Flag *flag = flags; flag < flags + LENGTH(flags); flag++) {
        if (str_is(name, flag->name) || (flag->short_name && str_is(name, flag->short_name)))
            return flag;
        suggestion_offer(&suggestion, flag->name);
    }
    error_set(error, "there is no flag -%s", suggestion.typed);
    error_hint(error, suggestion.nearest ? "Did you mean -%s?" : "-help lists the flags.",
               suggestion.nearest);
    return NULL;
}

static bool apply_flag(Command *command, const Flag *flag, const char *value, Error *error)
{
    if (flag->apply != add_script && flag->apply != set_embedded && flag->apply != set_check &&
        flag->apply != set_dry_run) {
        LIST_ADD(command->arena, command->engine_flags,
                 arena_printf(command->arena, "-%s", flag->name));
        if (flag->value_name)
            LIST_ADD(command->arena, command->engine_flags, value);
    }
    return flag->apply(command, value, error);
}

/* A value follows its flag as the next word, after `=`, or for -D at once. */
static bool take_flag(Command *command, char *const **next, char *const *end, Error *error)
{
    const char *word = *(*next)++, *start = word + 1 + (word[1] == '-');
    const char *rest = *start == 'D' ? start + 1 : strchrnul(start, '=');
    const Flag *flag = find_flag(command->arena, str_between(start, rest), error);
    if (!flag)
        return false;
    if (*rest && !flag->value_name)
        return error_set(error, "-%s takes no value", flag->name);
    if (*rest || !flag->value_name)
        return apply_flag(command, flag, rest + (*rest == '='), error);
    if (*next == end)
        return error_set(error, "-%s must be followed by %s", flag->name, flag->value_name);
    return apply_flag(command, flag, *(*next)++, error);
}

bool flags_parse(Command *command, int count, char *const *arguments, Error *error)
{
    bool ok = true;
    for (char *const *next = arguments + 1, *const *end = arguments + count; next < end && ok;) {
        bool is_argument = command->driver == DRIVER_PYTHON && command->scripts.count;
        if (command->text)
            ok = add_text(command, *next++, error);
        else if (**next == '-' && (*next)[1] && !is_argument)
            ok = take_flag(command, &next, end, error);
        else
            ok = add_script(command, *next++, error);
    }
    return ok && (!command->options.cluster || !command->options.report_path ||
                  error_set(error, "-report measures only runs on this machine, with -x local"));
}

void flags_help(Buffer *out)
{
    enum { HELP_COLUMN = 28 };
    buffer_add_text(out, "Runs a Pig Latin script, and takes the place of the pig command.\n\n"
                         "usage: trotter [flags] SCRIPT\n"
                         "       trotter [flags] PIGLET.rb\n"
                         "       trotter [flags] DRIVER.py ARGUMENT...\n"
                         "       trotter [flags] -e TEXT...\n"
                         "       trotter [flags] -check SCRIPT...\n\n");
    for (const Flag *flag = flags; flag->help; flag++) {
        size_t start = out->size;
        buffer_printf(out, flag->short_name ? "  -%s, " : "      ", flag->short_name);
        buffer_printf(out, "-%s %s", flag->name, flag->value_name ? flag->value_name : "");
        buffer_printf(out, "%*s %s\n", (int)(HELP_COLUMN - MIN(HELP_COLUMN, out->size - start)), "",
                      flag->help);
    }
    buffer_add_text(out, "\nThese flags of Pig's are accepted and change nothing:\n ");
    for (const Flag *flag = flags; flag < flags + LENGTH(flags); flag++)
        if (flag->apply == ignore)
            buffer_printf(out, " -%s", flag->short_name ? flag->short_name : flag->name);
    buffer_add_text(out,
                    "\n\nexamples:\n"
                    "  trotter -p day=2024-02-29 report.pig\n"
                    "  trotter -check -m site.params jobs/*.pig\n"
                    "  trotter -e \"a = LOAD 'in.tsv'; b = LIMIT a 5; DUMP b;\"\n\n"
                    "exit codes:\n"
                    "  0 done                      4 -check or -dryrun without a script\n"
                    "  2 every STORE failed        5 a parameter, file or command failed\n"
                    "  3 some STOREs failed        6 a mistake in the script, or a failed DUMP\n"
                    "                              7 a wrong flag\n");
}
