/* STREAM. Its node reads the command's output as a LOAD with PigStorage would. */
#include "formats/delimited.h"
#include "formats/pig_storage.h"
#include "io/file.h"
#include "plan/operators.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

static const AstProgram *find_program(const Operands *operands)
{
    const Planner *planner = operands->scope.planner;
    const AstRelation *ast = operands->ast;
    if (ast->program)
        return ast->program;
    Suggestion suggestion = {.typed = ast->name};
    for (size_t i = planner->definitions.count; i--;) {
        const Definition *definition = &planner->definitions.items[i];
        if (!definition->program)
            continue;
        if (strcmp(definition->name, ast->name) == 0)
            return definition->program;
        suggestion_offer(&suggestion, definition->name);
    }
    Error *error = operands->scope.error;
    error_at(error, ast->span, "no command named %s is defined above", ast->name);
    error_hint(error, "A command itself stands in backticks: `%s`.", ast->name);
    error_suggest(error, &suggestion);
    return NULL;
}

/* Of the first channel, which has the rows. */
static bool read_channel(const Scope *scope, const AstChannels *channels, const char **file,
                         char *delimiter)
{
    *file = channels->count ? channels->items[0].file : NULL;
    *delimiter = '\t';
    if (!channels->count || !channels->items[0].format.name)
        return true;
    AstFunction format = planner_find_function(scope->planner, channels->items[0].format);
    if (strcmp(format.name, "PigStreaming") != 0 &&
        strcmp(format.name, "org.apache.pig.builtin.PigStreaming") != 0) {
        error_at(scope->error, format.span, "a command's rows cannot be in the format %s",
                 format.name);
        return error_hint(scope->error, "For another delimiter, write USING PigStreaming(',').");
    }
    if (format.options.count > 1)
        return error_at(scope->error, format.span, "PigStreaming takes a delimiter, and no more");
    return !format.options.count ||
           delimiter_parse(format.options.items[0], delimiter, scope->error) ||
           error_place(scope->error, format.span);
}

static bool add_side_files(const Scope *scope, const AstProgram *program, StreamCommand *command)
{
    if (program->inputs.count > 1)
        return error_at(scope->error, program->inputs.items[1].span,
                        "a command gets its rows in one place");
    for (size_t i = 1; i < program->outputs.count; i++) {
        const AstChannel *output = &program->outputs.items[i];
        if (!output->file)
            return error_at(scope->error, output->span,
                            "only the first OUTPUT, which gives the rows, may be stdout");
        LIST_ADD(scope->arena, command->side_files, output->file);
    }
    return true;
}

static bool add_shipped(const Scope *scope, StreamCommand *command, ShippedFile file)
{
    if (strchr(file.name, '/'))
        return error_set(scope->error, "the link '%s' must be a name, not a path", file.name);
    for (size_t i = 0; i < command->shipped.count; i++) {
        const ShippedFile *other = &command->shipped.items[i];
        if (strcmp(other->name, file.name) == 0 && strcmp(other->path, file.path) != 0)
            return error_set(scope->error, "both '%s' and '%s' would be shipped as '%s'",
                             path_shown(other->path), path_shown(file.path), file.name);
    }
    LIST_ADD(scope->arena, command->shipped, file);
    return true;
}

/* A cached file need not exist until the command runs, so the script may store it first. */
static bool add_files(const Scope *scope, const AstProgram *program, StreamCommand *command)
{
    Arena *arena = scope->arena;
    for (size_t i = 0; i < program->shipped.count; i++) {
        const char *path = path_resolve(arena, command->directory, program->shipped.items[i]);
        FileStatus status;
        if (!path_status(arena, path, &status, scope->error))
            return false;
        errno = ENOENT;
        if (status.kind == ENTRY_MISSING && path_is_local(path))
            return error_system(scope->error, "cannot ship '%s'", path_shown(path));
        if (status.kind == ENTRY_FOLDER) {
            error_set(scope->error, "cannot ship '%s', which is a folder", path_shown(path));
            return error_hint(scope->error, "Name its files, or use CACHE, which takes folders.");
        }
        if (!add_shipped(scope, command, (ShippedFile){path, path_base_name(path)}))
            return false;
    }
    for (size_t i = 0; i < program->cached.count; i++) {
        const char *text = program->cached.items[i], *link = strrchr(text, '#');
        const char *path = path_resolve(arena, scope->planner->directory,
                                        link ? str_to_c(arena, str_between(text, link)) : text);
        if (!add_shipped(scope, command,
                         (ShippedFile){path, link && link[1] ? link + 1 : path_base_name(path)}))
            return false;
    }
    return true;
}

/* After `cd` to a remote folder, commands run where the script was started. */
static const char *local_directory(const Scope *scope)
{
    char here[PATH_MAX];
    const char *directory = scope->planner->directory;
    return path_is_local(directory) || !getcwd(here, sizeof here)
               ? directory
               : str_to_c(scope->arena, str_of(here));
}

Node *plan_stream(Operands *operands)
{
    const Scope *scope = &operands->scope;
    const AstProgram *program = find_program(operands);
    if (!program)
        return NULL;
    Node *input = operands->inputs[0].node;
    StreamCommand command = {program->text, local_directory(scope),
                             .log_folder = program->log_folder, .log_limit = program->log_limit,
                             .parallel = input->parallel};
    DelimitedOptions *output = NEW(scope->arena, DelimitedOptions);
    if (!read_channel(scope, &program->inputs, &command.input_file, &command.input_delimiter) ||
        !read_channel(scope, &program->outputs, &command.output_file, &output->delimiter) ||
        !add_side_files(scope, program, &command) || !add_files(scope, program, &command)) {
        error_place(scope->error, program->span);
        return NULL;
    }
    Node *stream = node_new(operands->graph, NODE_STREAM, operands->ast->span, NULL, input);
    stream->command = CLONE(scope->arena, &command);
    stream->format = &pig_streaming;
    stream->setup = (FormatSetup){.arena = scope->arena,
                                  .settings = scope->planner->settings,
                                  .schema = operands->ast->schema,
                                  .data = output};
    delimited_prepare(&stream->setup);
    stream->type = stream->setup.schema;
    return stream;
}
