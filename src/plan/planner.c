/* Aliases, statements, and the operators that have one input. */
#include "plan/planner.h"

#include "data/value.h"
#include "io/file.h"
#include "plan/journal.h"
#include "plan/operators.h"

static const Alias *find_latest(const Alias *aliases, size_t count, const char *name)
{
    while (count--)
        if (strcmp(aliases[count].name, name) == 0 || strcmp(name, "@") == 0)
            return &aliases[count];
    return NULL;
}

const Alias *planner_find_alias(const Planner *planner, const char *name)
{
    const Alias *alias = find_latest(planner->aliases.items, planner->aliases.count, name);
    if (alias && planner->journal)
        journal_note_found(planner, name, *alias);
    return alias;
}

bool planner_note(Planner *planner, const Cause *cause, Span span, Error *error)
{
    Arena *arena = planner->graph.arena;
    Context context = {
        arena, arena, error, planner->settings, .span = span, .notes = planner->notes};
    bool ok = context_note(&context, cause, (Value){0});
    planner->notes = context.notes;
    return ok;
}

AstFunction planner_find_function(const Planner *planner, AstFunction function)
{
    for (size_t i = planner->definitions.count; i--;) {
        AstFunction defined = planner->definitions.items[i].function;
        if (defined.name && strcmp(planner->definitions.items[i].name, function.name) == 0)
            return (AstFunction){function.span, defined.name,
                                 function.options.count ? function.options : defined.options};
    }
    return function;
}

static bool prepare_format(Planner *planner, Node *node, AstFunction function, Error *error)
{
    function = planner_find_function(
        planner, function.name ? function : (AstFunction){node->span, "PigStorage"});
    FormatSetup *setup = &node->setup;
    setup->arena = planner->graph.arena;
    setup->error = error;
    setup->settings = planner->settings;
    setup->options = function.options.items;
    setup->option_count = function.options.count;
    setup->directory = planner->directory;
    const Format *format = node->format = planner_find_format(planner, function, setup);
    bool loads = node->kind == NODE_LOAD;
    if (format && (loads ? !format->loader : !format->storer))
        return error_at(error, function.span, "%s cannot %s", format->name,
                        loads ? "load" : "store");
    return (format && (loads ? format->loader->prepare : format->storer->prepare)(setup)) ||
           error_place(error, function.span);
}

static Node *plan_load(Operands *operands)
{
    Planner *planner = operands->scope.planner;
    const AstRelation *ast = operands->ast;
    Node *load = node_new(operands->graph, NODE_LOAD, ast->span, NULL, NULL);
    load->setup.patterns = listing_patterns(operands->scope.arena, planner->directory, ast->name);
    load->setup.location = ast->name;
    load->setup.schema = ast->schema;
    if (!load->setup.patterns.count
            ? !error_at(operands->scope.error, ast->span, "the path to load is empty")
            : !prepare_format(planner, load, ast->loader, operands->scope.error))
        return NULL;
    load->type = load->setup.schema;
    return load;
}

static Node *filter_by(Operands *operands, const Expr *condition)
{
    return condition ? node_filter(operands->graph, operands->ast->span, operands->inputs[0].node,
                                   condition)
                     : NULL;
}

static Node *plan_sample(Operands *operands)
{
    Scope *scope = &operands->scope;
    Span span = operands->ast->span;
    Term share = {bind_amount(scope, operands->ast->expr, KIND_DOUBLE)};
    Term random =
        share.expr ? bind_call(scope, "org.apache.pig.builtin.RANDOM", (Terms){0}, span) : share;
    return filter_by(operands, bind_comparison(scope, OPERATION_LESS, random, share, span));
}

Node *plan_limit(Operands *operands, Node *input)
{
    Node *limit = node_new(operands->graph, NODE_LIMIT, operands->ast->span, input->type, input);
    limit->parallel = 1;
    return (limit->expr = bind_amount(&operands->scope, operands->ast->expr, KIND_LONG)) ? limit
                                                                                         : NULL;
}

static Node *plan_distinct(Operands *operands)
{
    Arena *arena = operands->scope.arena;
    Node *input = operands->inputs[0].node;
    Node *distinct = node_distinct(operands->graph, operands->ast->span, input,
                                   row_parts(arena, operands->scope.row));
    distinct->parallel = operands->ast->parallel;
    const Expr *key = expr_field(arena, node_row(operands->graph, distinct), 0);
    return node_project(operands->graph, operands->ast->span, distinct,
                        input->type->kind == KIND_TUPLE ? key : expr_field(arena, key, 0));
}

/* ORDER and RANK. */
static Node *plan_sort(Operands *operands)
{
    Arena *arena = operands->scope.arena;
    const AstRelation *ast = operands->ast;
    Alias input = operands->inputs[0];
    Node *node = node_new(operands->graph, ast->sort_keys.count ? NODE_SORT : NODE_BUFFER,
                          ast->span, input.node->type, input.node);
    node->parallel = ast->parallel;
    if (ast->sort_keys.count && !bind_ordering(&operands->scope, ast, &node->order))
        return NULL;
    if (ast->kind == RELATION_ORDER)
        return node;
    node->numbering = !ast->sort_keys.count ? NUMBER_ROWS
                      : ast->dense          ? NUMBER_DENSE_RANKS
                                            : NUMBER_RANKS;
    node->type =
        type_tuple(arena,
                   (Field[]){{arena_printf(arena, "rank_%s", input.name ? input.name : "null"),
                              type_of(KIND_LONG)},
                             {NULL, node->type}},
                   2);
    const Expr *row = node_row(operands->graph, node);
    Terms fields = {0};
    LIST_ADD(arena, fields, term_of_field(arena, row, 0));
    terms_add_fields(arena, &fields, expr_field(arena, row, 1), NULL);
    return node_project(operands->graph, ast->span, node, terms_tuple(arena, &fields));
}

static bool check_operands(const Operands *operands)
{
    const AstRelation *ast = operands->ast;
    Error *error = operands->scope.error;
    if (ast->parallel > MOST_PARALLEL)
        return error_at(error, ast->span, "PARALLEL is past the limit of %d", MOST_PARALLEL);
    for (size_t i = 1; i < operands->input_count && ast->kind != RELATION_SELECT; i++) {
        const char *name = operands->inputs[i].name;
        for (size_t j = 0; name && j < i; j++) {
            if (operands->inputs[j].name && strcmp(operands->inputs[j].name, name) == 0) {
                error_at(error, ast->inputs.items[i].relation->span, "%s is an input twice", name);
                return error_hint(
                    error, "Give it a second name first: other = FOREACH %s GENERATE *;", name);
            }
        }
    }
    return true;
}

static Node *plan_operator(Operands *operands)
{
    if (!check_operands(operands))
        return NULL;
    switch (operands->ast->kind) {
    case RELATION_LOAD: return plan_load(operands);
    case RELATION_FOREACH:
        return plan_foreach(&operands->scope, operands->ast, operands->inputs[0].node);
    case RELATION_FILTER:
        return filter_by(operands, bind_condition(&operands->scope, operands->ast->expr));
    case RELATION_GROUP: return plan_group(operands);
    case RELATION_JOIN:
    case RELATION_CROSS: return plan_join(operands);
    case RELATION_UNION: return plan_union(operands);
    case RELATION_LIMIT: return plan_limit(operands, operands->inputs[0].node);
    case RELATION_DISTINCT: return plan_distinct(operands);
    case RELATION_SAMPLE: return plan_sample(operands);
    case RELATION_SELECT: return plan_select(operands);
    case RELATION_STREAM: return plan_stream(operands);
    case RELATION_CUBE: return plan_cube(operands);
    default: return plan_sort(operands);
    }
}

/* Counts the parts off `*left`. A type shares its parts, so it can double with each statement. */
static bool is_within_limits(const Type *type, size_t depth, size_t *left)
{
    if (depth > MOST_SCHEMA_DEPTH || !(*left)--)
        return false;
    for (size_t i = 0; i < type->field_count; i++)
        if (!is_within_limits(type->fields[i].type, depth + 1, left))
            return false;
    return !type->element || is_within_limits(type->element, depth + 1, left);
}

/* `node` itself, or if it is NULL, one that keeps the error for later. */
static Node *or_invalid(Planner *planner, Node *node, Error *error)
{
    if (node && node->depth > MOST_CHAINED_NODES) {
        error_at(error, node->span,
                 "this relation is the end of a chain of more than the limit of %d steps",
                 MOST_CHAINED_NODES);
        error_hint(error, "STORE a relation on the way, and LOAD it again.");
        node = NULL;
    } else if (node && node->type &&
               !is_within_limits(node->type, 0, &(size_t){MOST_SCHEMA_PARTS})) {
        error_at(error, node->span,
                 "the schema of this relation is past the limit of %d parts, %d deep",
                 MOST_SCHEMA_PARTS, MOST_SCHEMA_DEPTH);
        node = NULL;
    }
    if (!node) {
        node = node_new(&planner->graph, NODE_INVALID, error->span, NULL, NULL);
        node->error = CLONE(planner->graph.arena, error);
    }
    return node;
}

static bool resolve_alias(const Planner *planner, const AstRelation *ast, Alias *alias,
                          Error *error)
{
    const Alias *found = planner_find_alias(planner, ast->name);
    if (found) {
        *alias = *found;
        return true;
    }
    Suggestion suggestion = {.typed = ast->name};
    for (size_t i = 0; i < planner->aliases.count; i++)
        suggestion_offer(&suggestion, planner->aliases.items[i].name);
    error_at(error, ast->span, "no relation named %s is defined above", ast->name);
    return error_suggest(error, &suggestion);
}

static bool plan_relation(Planner *planner, const AstRelation *ast, Alias *result, Error *error)
{
    if (ast->kind == RELATION_ALIAS)
        return resolve_alias(planner, ast, result, error);
    Alias *inputs = NEW_ARRAY(planner->graph.arena, Alias, ast->inputs.count);
    *result = (Alias){0};
    for (size_t i = 0; i < ast->inputs.count; i++) {
        if (!plan_relation(planner, ast->inputs.items[i].relation, &inputs[i], error))
            return false;
        if (inputs[i].node->error && !result->node)
            result->node = inputs[i].node;
    }
    if (!result->node) {
        Operands operands = {
            scope_new(planner, ast->inputs.count ? inputs[0].node->type : NULL, error),
            &planner->graph, ast, inputs, ast->inputs.count};
        operands.scope.reads_groups = ast->inputs.count && inputs[0].node->origin == RELATION_GROUP;
        size_t id = planner->graph.nodes.count;
        result->node = or_invalid(planner, plan_operator(&operands), error);
        for (; id < planner->graph.nodes.count; id++)
            planner->graph.nodes.items[id]->origin = ast->kind;
    }
    return true;
}

static void set_alias(Planner *planner, const char *name, Node *node)
{
    if (!node->alias && *name != '@')
        node->alias = name;
    LIST_ADD(planner->graph.arena, planner->aliases, (Alias){name, node});
}

static const Expr *bind_otherwise(Arena *arena, const Exprs *conditions, bool takes_nulls)
{
    const Type *boolean = type_of(KIND_BOOLEAN);
    const Expr *any =
        expr_shared(arena, expr_junction(arena, EXPR_OR, conditions->items, conditions->count));
    const Expr *tests[] = {expr_unary(arena, EXPR_NOT, boolean, any),
                           expr_unary(arena, EXPR_IS_NULL, boolean, any)};
    return expr_junction(arena, EXPR_OR, tests, takes_nulls ? 2 : 1);
}

/* All conditions are bound before any branch gets its name, which may hide a scalar's. */
static void plan_split(Planner *planner, const Statement *split, Node *input, Error *error)
{
    Exprs conditions = {0};
    Node *invalid = input->error ? input : NULL;
    for (size_t i = 0; i < split->branches.count && !invalid; i++) {
        const AstBranch *branch = &split->branches.items[i];
        Scope scope = scope_new(planner, input->type, error);
        const Expr *condition = branch->condition
                                    ? bind_condition(&scope, branch->condition)
                                    : bind_otherwise(scope.arena, &conditions, branch->takes_nulls);
        invalid = condition ? NULL : or_invalid(planner, NULL, error);
        LIST_ADD(scope.arena, conditions, condition);
    }
    for (size_t i = 0; i < split->branches.count; i++)
        set_alias(planner, split->branches.items[i].alias,
                  invalid ? invalid
                          : node_filter(&planner->graph, split->span, input, conditions.items[i]));
}

static Node *plan_assert(Planner *planner, const Statement *check, Node *input, Error *error)
{
    Scope scope = scope_new(planner, input->type, error);
    Value message = value_text(KIND_CHARARRAY, str_of(check->text ? check->text : ""));
    Term args[] = {{bind_condition(&scope, check->condition)},
                   {expr_constant(scope.arena, type_of(KIND_CHARARRAY), message)}};
    const Expr *call = args[0].expr ? bind_call(&scope, "org.apache.pig.builtin.Assert",
                                                (Terms){args, 2}, check->condition->span)
                                          .expr
                                    : NULL;
    return call ? node_filter(&planner->graph, check->span, input, call) : NULL;
}

static bool plan_any(Planner *planner, const Statement *statement, Error *error)
{
    if (statement->kind == STATEMENT_DEFINE) {
        LIST_ADD(planner->graph.arena, planner->definitions,
                 (Definition){statement->name, statement->function, statement->program});
        return true;
    }
    Alias input;
    planner->assigning = statement->name;
    if (!plan_relation(planner, statement->relation, &input, error))
        return false;
    if (statement->kind == STATEMENT_SPLIT)
        plan_split(planner, statement, input.node, error);
    else if (statement->kind == STATEMENT_ASSIGN)
        set_alias(planner, statement->name ? statement->name : "@", input.node);
    else if (!input.node->error)
        set_alias(planner, input.name ? input.name : "@",
                  or_invalid(planner, plan_assert(planner, statement, input.node, error), error));
    return true;
}

bool plan_statement(Planner *planner, const Statement *statement, Error *error)
{
    journal_open(planner);
    if (!plan_any(planner, statement, error))
        return false;
    journal_close(planner, statement);
    return true;
}

Node *plan_test(Planner *planner, Span span, const Expr *condition)
{
    Graph *graph = &planner->graph;
    Node *row = node_new(graph, NODE_KEPT, span, type_of(KIND_TUPLE), NULL);
    return node_new(graph, NODE_KEEP, span, row->type, node_filter(graph, span, row, condition));
}

static bool plan_needed(Planner *planner, const Statement *statement, Alias *needed, Error *error)
{
    planner->assigning = NULL;
    if (!plan_relation(planner, statement->relation, needed, error))
        return false;
    if (needed->node->error)
        *error = *needed->node->error;
    return !needed->node->error;
}

Node *plan_output(Planner *planner, const Statement *statement, Error *error)
{
    Alias input;
    journal_open(planner);
    if (!plan_needed(planner, statement, &input, error))
        return NULL;
    Node *store =
        node_new(&planner->graph, NODE_STORE, statement->span, input.node->type, input.node);
    journal_close(planner, statement);
    store->name = input.name;
    store->setup.schema = store->type;
    if (statement->kind == STATEMENT_DUMP)
        return prepare_format(planner, store,
                              (AstFunction){statement->span, "org.apache.pig.PigDump"}, error)
                   ? store
                   : NULL;
    if (!*statement->text) {
        error_at(error, statement->span, "the path to store into is empty");
        return NULL;
    }
    store->setup.location = statement->text;
    store->setup.target =
        strcmp(statement->text, "-") == 0
            ? STANDARD_OUTPUT
            : path_resolve(planner->graph.arena, planner->directory, statement->text);
    return prepare_format(planner, store, statement->function, error) ? store : NULL;
}

bool plan_described(Planner *planner, const Statement *statement, Alias *described, Error *error)
{
    const char *name =
        statement->relation->kind == RELATION_ALIAS ? statement->relation->name : NULL;
    const Alias *nested = name && strchr(name, ':')
                              ? find_latest(planner->nested.items, planner->nested.count, name)
                              : NULL;
    if (nested)
        *described = *nested;
    return nested || plan_needed(planner, statement, described, error);
}
