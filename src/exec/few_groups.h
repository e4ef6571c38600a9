/* A shortcut in front of a KeyTable of few groups whose parts are numbers or short texts, as
 * categories, flags and months are. Most rows then find their group in one pass for each part,
 * without being encoded. It serves one input on one thread. Zeroed, it is empty. */
#pragma once

#include "data/key_table.h"

typedef struct Codes Codes;

typedef struct {
    Codes *codes; /* for each part */
    size_t part_count;
    size_t batch_count;           /* that it was offered */
    size_t row_count, miss_count; /* of those that it took */
    bool has_given_up;
} FewGroups;

/* Does what key_table_insert_parts() would, or else returns false. */
bool few_groups_insert(FewGroups *few, KeyTable *table, Arena *scratch, const Vector *parts,
                       uint8_t null_tag, uint32_t *numbers);
/* Whenever the table is emptied. */
void few_groups_free(FewGroups *few);
