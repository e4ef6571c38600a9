/* Names, positions, dots and ranges; and lists of fields. */
#include "plan/bind.h"

#include "plan/types.h"

enum { MOST_OPEN_FIELDS = 1 << 20 };

Scope scope_new(Planner *planner, const Type *row, Error *error)
{
    Arena *arena = planner->graph.arena;
    return (Scope){planner, arena, error, row ? expr_row(arena, row) : NULL};
}

/* Scripts see the fields of an open tuple as untyped. */
static const Expr *as_seen(Arena *arena, const Type *tuple, const Expr *field)
{
    bool is_hidden = tuple->kind == KIND_OPEN_TUPLE && !kind_is_untyped(field->type->kind);
    return is_hidden ? expr_cast(arena, field, type_of(KIND_ANY), field->span, NULL) : field;
}

Term term_of_field(Arena *arena, const Expr *tuple, size_t index)
{
    const Type *type = tuple->type;
    const Expr *field = expr_field(arena, tuple, index);
    return (Term){as_seen(arena, type, field),
                  index < type->field_count ? type->fields[index].name : NULL};
}

void terms_add_fields(Arena *arena, Terms *terms, const Expr *tuple, const char *prefix)
{
    if (tuple->type->kind == KIND_OPEN_TUPLE)
        LIST_ADD(arena, *terms, (Term){tuple, NULL, true});
    for (size_t i = 0; i < tuple->type->field_count; i++) {
        Term field = term_of_field(arena, tuple, i);
        field.name = prefix ? name_prefixed(arena, prefix, field.name) : field.name;
        LIST_ADD(arena, *terms, field);
    }
}

const Expr *terms_parts(Arena *arena, const Terms *terms)
{
    const Expr **fields = NEW_ARRAY(arena, const Expr *, terms->count);
    const char **names = NEW_ARRAY(arena, const char *, terms->count);
    for (size_t i = 0; i < terms->count; i++) {
        fields[i] = terms->items[i].expr;
        names[i] = terms->items[i].name;
    }
    return expr_tuple(arena, fields, names, terms->count);
}

const Expr *terms_tuple(Arena *arena, const Terms *terms)
{
    const Type *element = NULL;
    bool is_open = false;
    for (size_t i = 0; i < terms->count; i++) {
        Term term = terms->items[i];
        const Type *type = term.is_spread ? term.expr->type->element : term.expr->type;
        element = !element || type_equal(element, type) ? type : type_of(KIND_ANY);
        is_open |= term.is_spread;
    }
    if (!is_open)
        return terms_parts(arena, terms);
    const Type *open = type_holding(arena, KIND_OPEN_TUPLE, element);
    Exprs runs = {0};
    for (size_t start = 0, end; start < terms->count; start = end) {
        for (end = start + 1;
             end < terms->count && !terms->items[start].is_spread && !terms->items[end].is_spread;)
            end++;
        const Expr *run = terms->items[start].is_spread
                              ? terms->items[start].expr
                              : terms_parts(arena, &(Terms){terms->items + start, end - start});
        LIST_ADD(arena, runs, expr_cast(arena, run, open, run->span, NULL));
    }
    return runs.count == 1 ? runs.items[0]
                           : expr_new(arena, (Expr){EXPR_SPLICE, open, .args = runs.items,
                                                    .arg_count = runs.count});
}

/* Returns how many fields answer to the name, and one of them. An exact match hides the rest. */
static size_t match_fields(const Type *tuple, const char *name, size_t *index)
{
    size_t matches = 0;
    for (int exact = 1; exact >= 0 && !matches; exact--) {
        for (size_t i = 0; i < tuple->field_count; i++) {
            const char *own = tuple->fields[i].name;
            if (own &&
                (exact ? *own == *name && strcmp(own, name) == 0 : name_has_tail(own, name))) {
                *index = i;
                if (exact)
                    return 1;
                matches++;
            }
        }
    }
    return matches;
}

size_t count_fields_named(const Type *tuple, const char *name)
{
    return match_fields(tuple, name, &(size_t){0});
}

static bool fail_name(Scope *scope, const Type *tuple, const AstExpr *ast, bool ambiguous)
{
    enum { MOST_LISTED = 20 };
    Suggestion suggestion = {.typed = ast->name};
    Buffer names = {0};
    for (size_t i = 0, listed = 0; i < tuple->field_count; i++) {
        const char *own = tuple->fields[i].name;
        if (!own || (ambiguous && !name_has_tail(own, ast->name)))
            continue;
        suggestion_offer(&suggestion, strrchr(own, ':') && !strchr(ast->name, ':')
                                          ? strrchr(own, ':') + 1
                                          : own);
        if (listed++ <= MOST_LISTED)
            buffer_printf(&names, "%s%s", names.size ? ", " : "",
                          listed <= MOST_LISTED ? own : "...");
    }
    const char *list = buffer_finish(&names, scope->arena).data;
    error_at(scope->error, ast->span,
             ambiguous ? "more than one field answers to %s" : "there is no field named %s here",
             ast->name);
    if (ambiguous)
        return error_hint(scope->error, "Write one of: %s.", list);
    if (tuple->kind == KIND_OPEN_TUPLE)
        return error_hint(
            scope->error,
            "These rows have no schema. Use positions such as $0, or name the fields with AS.");
    if (*list)
        error_hint(scope->error, "The fields are: %s.", list);
    return error_suggest(scope->error, &suggestion);
}

/* `ast` is a name or a position. */
static bool find_field(Scope *scope, const Type *tuple, const AstExpr *ast, size_t *index)
{
    if (ast->kind == AST_NAME) {
        size_t matches = match_fields(tuple, ast->name, index);
        return matches == 1 || fail_name(scope, tuple, ast, matches > 1);
    }
    *index = ast->position;
    size_t count = tuple->kind == KIND_TUPLE ? tuple->field_count : MOST_OPEN_FIELDS;
    return *index < count ||
           error_at(scope->error, ast->span,
                    "there is no field $%zu: positions count from 0, and there are %s%zu", *index,
                    tuple->kind == KIND_TUPLE ? "" : "at most ", count);
}

static const Term *find_in_block(const Scope *scope, const AstExpr *ast)
{
    for (size_t i = scope->block.count; ast->kind == AST_NAME && i--;)
        if (strcmp(scope->block.items[i].alias, ast->name) == 0)
            return &scope->block.items[i].term;
    return NULL;
}

static Term at_span(Arena *arena, Term term, Span span)
{
    if (term.expr->shared)
        return term;
    Expr *placed = CLONE(arena, term.expr);
    placed->span = span;
    term.expr = placed;
    return term;
}

static Term bind_column(Scope *scope, const AstExpr *ast)
{
    const Term *local = find_in_block(scope, ast);
    if (local)
        return *local;
    size_t index;
    if (scope->row && find_field(scope, scope->row->type, ast, &index))
        return at_span(scope->arena, term_of_field(scope->arena, scope->row, index), ast->span);
    if (!scope->row)
        error_at(scope->error, ast->span,
                 "a field cannot be used here, only constants and scalars");
    if (ast->kind == AST_NAME && planner_find_alias(scope->planner, ast->name))
        error_hint(scope->error, "%s is a relation. If it has one row, %s.field is a scalar.",
                   ast->name, ast->name);
    return (Term){0};
}

/* The relation that the left side of a dot names, unless a field hides it. */
static const Alias *find_scalar(const Scope *scope, const AstExpr *ast)
{
    if (ast->kind != AST_NAME || find_in_block(scope, ast) ||
        (scope->row && count_fields_named(scope->row->type, ast->name)))
        return NULL;
    return planner_find_alias(scope->planner, ast->name);
}

static Term bind_scalar(Scope *scope, const Alias *alias, const AstExpr *ast)
{
    Node *relation = alias->node;
    size_t index;
    if (relation->error) {
        *scope->error = *relation->error;
        return (Term){0};
    }
    if (ast->args.count > 2
            ? !error_at(scope->error, ast->span, "a scalar takes one field of a relation")
            : !find_field(scope, relation->type, ast->args.items[1], &index))
        return (Term){0};
    if (!relation->as_scalar) {
        relation->as_scalar =
            node_new(&scope->planner->graph, NODE_SCALAR, ast->span, relation->type, relation);
        relation->as_scalar->name = alias->name;
    }
    const Type *row = relation->type;
    const Expr *scalar =
        expr_new(scope->arena, (Expr){EXPR_SCALAR, type_field(row, index), ast->span,
                                      .index = index, .scalar = relation->as_scalar->id});
    return (Term){as_seen(scope->arena, row, scalar),
                  index < row->field_count ? row->fields[index].name : NULL};
}

/* Pig names several fields of the tuple t as t_x_y. */
static const char *joined_name(Arena *arena, const char *name, const Terms *fields)
{
    for (size_t i = 0; name && i < fields->count; i++)
        name = fields->items[i].name ? arena_printf(arena, "%s_%s", name, fields->items[i].name)
                                     : NULL;
    return name;
}

static Term bind_dot(Scope *scope, const AstExpr *ast)
{
    Arena *arena = scope->arena;
    const Alias *scalar = find_scalar(scope, ast->args.items[0]);
    if (scalar)
        return bind_scalar(scope, scalar, ast);
    Term base = bind_term(scope, ast->args.items[0]);
    if (base.expr && kind_is_untyped(base.expr->type->kind))
        base.expr =
            bind_implicit_cast(scope, base, type_holding(arena, KIND_OPEN_TUPLE, base.expr->type));
    if (!base.expr)
        return base;
    const Type *type = base.expr->type;
    if (type->kind != KIND_BAG && !kind_is_tuple(type->kind)) {
        error_at(scope->error, ast->span,
                 "a dot takes fields from a tuple or a bag, and this is %s",
                 type_text(arena, type));
        if (type->kind == KIND_MAP)
            error_hint(scope->error, "To look up a key, write map#'key'.");
        return (Term){0};
    }
    const Expr *tuple = type->kind == KIND_BAG ? expr_row(arena, type->element)
                        : ast->args.count > 2  ? expr_shared(arena, base.expr)
                                               : base.expr;
    Terms fields = {0};
    for (size_t i = 1, index; i < ast->args.count; i++) {
        if (!find_field(scope, tuple->type, ast->args.items[i], &index))
            return (Term){0};
        LIST_ADD(arena, fields, at_span(arena, term_of_field(arena, tuple, index), ast->span));
    }
    if (type->kind != KIND_BAG && fields.count == 1)
        return fields.items[0];
    const Expr *chosen = terms_parts(arena, &fields);
    if (type->kind == KIND_BAG)
        return (Term){expr_map_bag(arena, base.expr, chosen, ast->span)};
    const Expr *is_null = expr_unary(arena, EXPR_IS_NULL, type_of(KIND_BOOLEAN), tuple);
    return (Term){
        expr_choose(arena, is_null, expr_constant(arena, chosen->type, (Value){0}), chosen),
        joined_name(arena, base.name, &fields)};
}

Term bind_reference(Scope *scope, const AstExpr *ast)
{
    return ast->kind == AST_DOT ? bind_dot(scope, ast) : bind_column(scope, ast);
}

static bool bind_range(Scope *scope, const AstExpr *ast, Terms *terms)
{
    Arena *arena = scope->arena;
    if (!scope->row)
        return error_at(scope->error, ast->span,
                        "fields cannot be used here, only constants and scalars");
    const Type *type = scope->row->type;
    const AstExpr *from = ast->args.items[0], *to = ast->args.items[1];
    size_t first = 0, last = type->field_count - 1;
    if ((from && !find_field(scope, type, from, &first)) ||
        (to && !find_field(scope, type, to, &last)))
        return false;
    if (type->kind == KIND_OPEN_TUPLE && !to) {
        const Expr *tail = first ? expr_new(arena, (Expr){EXPR_TAIL, type, ast->span, &scope->row,
                                                          1, .index = first})
                                 : scope->row;
        LIST_ADD(arena, *terms, (Term){tail, NULL, true});
        return true;
    }
    if (first > last)
        return error_at(scope->error, ast->span, "this range starts at $%zu, after its end at $%zu",
                        first, last);
    for (size_t i = first; i < last + 1; i++)
        LIST_ADD(arena, *terms, at_span(arena, term_of_field(arena, scope->row, i), ast->span));
    return true;
}

bool bind_terms(Scope *scope, const AstExpr *ast, Terms *terms)
{
    if (ast->kind == AST_RANGE)
        return bind_range(scope, ast, terms);
    Term term = bind_term(scope, ast);
    LIST_ADD(scope->arena, *terms, term);
    return term.expr;
}

bool bind_all_terms(Scope *scope, const AstExprs *asts, Terms *terms)
{
    for (size_t i = 0; i < asts->count; i++)
        if (!bind_terms(scope, asts->items[i], terms))
            return false;
    return true;
}
