/* What the two sides of a recipe share. */
#include "cluster/recipe.h"

#include "syntax/walk.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    Arena *arena;
    NameSlots slots;
} Collection;

static void collect(Collection *collection, const char **slot)
{
    LIST_ADD(collection->arena, collection->slots, slot);
}

static void collect_in_relation(void *collection, AstRelation *relation)
{
    if (relation->kind == RELATION_ALIAS)
        collect(collection, &relation->name);
    for (size_t i = 0; i < relation->select.tables.count; i++)
        collect(collection, &relation->select.tables.items[i].alias);
    for (size_t i = 0; i < relation->block.count; i++)
        collect(collection, &relation->block.items[i].alias);
}

static void collect_in_expression(void *collection, AstExpr *expr, const AstExpr *parent)
{
    if (expr->kind == AST_NAME || expr->kind == AST_ALL_OF)
        collect(collection, &expr->name);
}

NameSlots statement_names(Arena *arena, Statement *statement)
{
    Collection collection = {arena};
    walk_statement(&(Visitor){&collection, collect_in_relation, collect_in_expression}, statement);
    collect(&collection, &statement->name);
    for (size_t i = 0; i < statement->branches.count; i++)
        collect(&collection, &statement->branches.items[i].alias);
    return collection.slots;
}

NameSlots statement_shipped(Arena *arena, const Statement *statement)
{
    Collection collection = {arena};
    for (size_t i = 0; statement->program && i < statement->program->shipped.count; i++)
        collect(&collection, &statement->program->shipped.items[i]);
    return collection.slots;
}

static void describe_demand(Buffer *out, const Demand *demand)
{
    put_number(out, !demand ? 0 : demand->whole ? 1 : 2 + demand->fields.count);
    for (size_t i = 0; demand && !demand->whole && i < demand->fields.count; i++)
        describe_demand(out, demand->fields.items[i]);
}

uint64_t plan_fingerprint(const RunPlan *plan)
{
    Arena arena = {0};
    Buffer text = {0};
    for (size_t i = 0; i < plan->nodes.count; i++, arena_rewind(&arena, (ArenaMark){0})) {
        const Node *node = plan->nodes.items[i];
        const uint64_t facts[] = {node->kind,        node->span.offset, node->inputs.count,
                                  node->build_input, node->parallel,    node->limit};
        buffer_add(&text, facts, sizeof facts);
        put_string(&text, type_text(&arena, node->type));
        describe_demand(&text, node->demand);
        for (size_t j = 0; j < node->inputs.count; j++)
            put_number(&text, node->inputs.items[j].node->index);
        Exprs exprs = node_expressions(&arena, node);
        for (size_t j = 0; j < exprs.count; j++)
            put_number(&text, exprs.items[j]->weight);
    }
    uint64_t fingerprint = XXH3_64bits(text.data, text.size);
    buffer_free(&text);
    arena_free(&arena);
    return fingerprint;
}

/* A text that is not among the sources, such as a file of functions, goes along. */
void span_put(Buffer *out, const Sources *sources, Span span)
{
    size_t index = 0;
    while (index < sources->count && sources->items[index] != span.source)
        index++;
    message_add_number(out, span.source ? 1 + index : 0);
    message_add_number(out, span.offset);
    message_add_number(out, span.size);
    if (span.source && index == sources->count) {
        put_string(out, span.source->name);
        message_add_text(out, span.source->text);
    }
}

Span span_get(Arena *arena, Message *in, const Sources *sources)
{
    size_t number = message_number(in);
    Span span = {number && number <= sources->count ? sources->items[number - 1] : NULL,
                 message_number(in)};
    span.size = message_number(in);
    if (number > sources->count) {
        const char *name = get_string(in);
        span.source = source_new(arena, str_to_c(arena, str_of(name)), message_text(in));
    }
    return span;
}
