#include "exec/group_key.h"

bool group_key_is_reversible(const Node *node)
{
    const Type *parts = node->inputs.items[0].keys->type;
    for (size_t i = 0; i < parts->field_count; i++)
        if (!key_is_reversible(parts->fields[i].type))
            return !demand_field(node->demand, 0);
    return true;
}

Vector *group_key_decode(Arena *arena, const Node *node, const Key *keys, size_t count)
{
    const Type *type = node->inputs.items[0].keys->type;
    const Demand *demand = demand_field(node->demand, 0);
    if (!demand)
        return NULL;
    Vector *parts = vector_tuple(arena, NULL, type->field_count, count);
    size_t wanted = demand->whole || !node->compound_key ? type->field_count : demand->fields.count;
    keys_decode(arena, keys, count, type->fields, type->field_count, wanted, parts->children);
    return group_key_of_parts(node, parts);
}

Vector *group_key_of_parts(const Node *node, Vector *parts)
{
    return node->compound_key ? parts : parts->children[0];
}
