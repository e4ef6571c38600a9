/* UNION projects each input to one common type. */
#include "plan/operators.h"

#include "plan/types.h"

#define NO_FIELD SIZE_MAX

/* The column that a field belongs to under ONSCHEMA. A bare name meets a prefixed one, and wins. */
static size_t find_column(const Fields *columns, const char *name, const size_t *sources)
{
    for (int exact = 1; exact >= 0; exact--) {
        for (size_t i = 0; i < columns->count; i++) {
            const char *own = columns->items[i].name;
            if (sources[i] == NO_FIELD &&
                (exact ? strcmp(own, name) == 0
                       : name_has_tail(own, name) || name_has_tail(name, own)))
                return i;
        }
    }
    return columns->count;
}

static bool is_ambiguous(const Operands *operands, const char *name)
{
    for (size_t input = 0; input < operands->input_count; input++) {
        const Type *row = operands->inputs[input].node->type;
        size_t matches = 0;
        bool has_exact = false;
        for (size_t i = 0; i < row->field_count; i++) {
            has_exact |= row->fields[i].name && strcmp(row->fields[i].name, name) == 0;
            matches += row->fields[i].name && name_has_tail(row->fields[i].name, name);
        }
        if (matches > 1 && !has_exact)
            return true;
    }
    return false;
}

/* Adds an input's fields to the columns, and notes in `sources` which field each column takes. */
static bool merge_input(Operands *operands, size_t input, Fields *columns, size_t *sources)
{
    Scope *scope = &operands->scope;
    const Type *row = operands->inputs[input].node->type;
    Span span = operands->ast->inputs.items[input].relation->span;
    bool by_name = operands->ast->on_schema;
    if (row->kind == KIND_OPEN_TUPLE)
        return error_at(scope->error, span,
                        "UNION ONSCHEMA needs a schema for every input, and this has none");
    for (size_t i = 0; i < row->field_count; i++) {
        Field field = row->fields[i];
        if (by_name && !field.name)
            return error_at(scope->error, span,
                            "UNION ONSCHEMA needs a name for every field, and $%zu here has none",
                            i);
        size_t at = by_name ? find_column(columns, field.name, sources) : i;
        if (by_name && is_ambiguous(operands, field.name))
            return error_at(scope->error, span,
                            "the field %s here matches several of another input", field.name);
        if (at == columns->count)
            LIST_ADD(scope->arena, *columns, field);
        sources[at] = i;
        Field *column = &columns->items[at];
        const Type *common = type_common(scope->arena, column->type, field.type, false);
        if (!common) {
            error_at(scope->error, span, "the field %s is %s here, and %s in an earlier input",
                     field.name ? field.name : arena_printf(scope->arena, "$%zu", i),
                     type_text(scope->arena, field.type), type_text(scope->arena, column->type));
            return error_hint(scope->error, "Cast one of them.");
        }
        *column = (Field){!column->name || (by_name && strlen(field.name) < strlen(column->name))
                              ? field.name
                              : column->name,
                          common};
    }
    return true;
}

static bool align_columns(Operands *operands, const Expr **rows)
{
    Arena *arena = operands->scope.arena;
    size_t most = 0;
    for (size_t i = 0; i < operands->input_count; i++)
        most = (operands->ast->on_schema ? most : 0) + rows[i]->type->field_count;
    size_t *sources = memset(NEW_ARRAY(arena, size_t, most * operands->input_count), 0xff,
                             most * operands->input_count * sizeof *sources);
    Fields columns = {0};
    for (size_t i = 0; i < operands->input_count; i++)
        if (!merge_input(operands, i, &columns, sources + i * most))
            return false;
    for (size_t i = 0; i < operands->input_count; i++, sources += most) {
        Terms fields = {0};
        for (size_t at = 0; at < columns.count; at++) {
            Field column = columns.items[at];
            const Expr *value = sources[at] == NO_FIELD
                                    ? expr_constant(arena, column.type, (Value){0})
                                    : expr_cast(arena, expr_field(arena, rows[i], sources[at]),
                                                column.type, operands->ast->span, column.name);
            LIST_ADD(arena, fields, (Term){value, column.name});
        }
        rows[i] = terms_parts(arena, &fields);
    }
    return true;
}

/* Inputs of different widths, or without a schema, keep their values as they are. */
static void open_rows(Operands *operands, const Expr **rows)
{
    Arena *arena = operands->scope.arena;
    const Type *element = type_field(rows[0]->type, 0);
    for (size_t i = 0; i < operands->input_count; i++)
        for (size_t field = 0; field < MAX(rows[i]->type->field_count, 1); field++)
            element =
                type_equal(element, type_field(rows[i]->type, field)) ? element : type_of(KIND_ANY);
    const Type *open = type_holding(arena, KIND_OPEN_TUPLE, element);
    for (size_t i = 0; i < operands->input_count; i++)
        rows[i] = expr_cast(arena, rows[i], open, operands->ast->span, NULL);
}

Node *plan_union(Operands *operands)
{
    const Expr **rows = NEW_ARRAY(operands->scope.arena, const Expr *, operands->input_count);
    bool same_width = true;
    for (size_t i = 0; i < operands->input_count; i++) {
        rows[i] = node_row(operands->graph, operands->inputs[i].node);
        same_width &= rows[i]->type->kind == KIND_TUPLE &&
                      rows[i]->type->field_count == rows[0]->type->field_count;
    }
    if (!same_width && !operands->ast->on_schema)
        open_rows(operands, rows);
    else if (!align_columns(operands, rows))
        return NULL;
    Node **inputs = NEW_ARRAY(operands->scope.arena, Node *, operands->input_count);
    for (size_t i = 0; i < operands->input_count; i++)
        inputs[i] =
            node_project(operands->graph, operands->ast->span, operands->inputs[i].node, rows[i]);
    Node *node = node_new(operands->graph, NODE_UNION, operands->ast->span, rows[0]->type, NULL);
    for (size_t i = 0; i < operands->input_count; i++)
        node_add_input(operands->graph, node, (NodeInput){inputs[i]});
    return node;
}
