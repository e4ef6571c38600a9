#include "data/record.h"

#include "data/map_text.h"
#include "data/nested.h"
#include "data/pack.h"

#define NULL_SIZE UINT32_MAX

enum { AHEAD = 24 /* records that are prefetched */ };

typedef enum {
    PART_TUPLE,  /* a byte for null, and then its fields as parts of their own */
    PART_FIXED,  /* a byte for null, and the slot */
    PART_TEXT,   /* a size, or NULL_SIZE, and the bytes */
    PART_PACKED, /* as text, by vector_pack() */
} PartKind;

typedef struct {
    PartKind kind;
    const Type *type;
    const Demand *keys;      /* of a map of which only some are held; otherwise NULL */
    size_t parent, position; /* the tuple part that it is a field of; part 0 is the row */
    size_t width;            /* a tuple's number of fields; a fixed slot's bytes */
    size_t offset;           /* among the fixed parts */
} Part;

struct RecordLayout {
    LIST(Part) parts;   /* each after its parent */
    LIST(size_t) texts; /* the parts of any size */
    size_t fixed_bytes;
    int tag;
};

Str record_sort_bytes(const void *record) { return record_key(record); }

static void add_part(Arena *arena, RecordLayout *layout, Part part, const Demand *demand)
{
    Kind kind = part.type->kind;
    size_t index = layout->parts.count;
    if (kind == KIND_TUPLE || (kind == KIND_OPEN_TUPLE && !demand->whole)) {
        part.kind = PART_TUPLE;
        part.width = kind == KIND_TUPLE ? part.type->field_count : demand->fields.count;
    } else if (kind <= KIND_DOUBLE || kind == KIND_DATETIME) {
        part.kind = PART_FIXED;
        part.width = kind_width(kind);
    } else {
        part.kind = kind_is_text(kind) ? PART_TEXT : PART_PACKED;
        part.keys = kind == KIND_MAP && !demand->whole && demand->keys.count ? demand : NULL;
        LIST_ADD(arena, layout->texts, index);
    }
    part.offset = layout->fixed_bytes;
    layout->fixed_bytes +=
        part.kind == PART_FIXED ? 1 + part.width : part.kind == PART_TUPLE && index;
    LIST_ADD(arena, layout->parts, part);
    for (size_t i = 0; part.kind == PART_TUPLE && i < part.width; i++)
        if (demand_field(demand, i))
            add_part(arena, layout,
                     (Part){.type = type_field(part.type, i), .parent = index, .position = i},
                     demand_field(demand, i));
}

const RecordLayout *record_layout(Arena *arena, const Type *type, const Demand *demand, int tag)
{
    RecordLayout *layout = NEW(arena, RecordLayout);
    add_part(arena, layout, (Part){.type = type}, demand ? demand : &(Demand){0});
    layout->tag = tag;
    layout->fixed_bytes += tag != NO_TAG;
    return layout;
}

RecordBatch records_measure(Arena *arena, const RecordLayout *layout, const Vector *rows,
                            const Key *keys)
{
    size_t count = rows->count, least = RECORD_HEADER_BYTES + layout->fixed_bytes +
                                        layout->texts.count * sizeof(uint32_t);
    Vector **leaves = NEW_ARRAY(arena, Vector *, layout->parts.count);
    size_t *restrict sizes = NEW_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        sizes[i] = least + (keys ? key_bytes(&keys[i]).size : 0);
    for (size_t index = 0; index < layout->parts.count; index++) {
        const Part *part = &layout->parts.items[index];
        leaves[index] =
            index ? vector_field(arena, leaves[part->parent], part->position) : (Vector *)rows;
        if (part->keys)
            leaves[index] = map_narrow(arena, leaves[index], part->keys);
        if (part->kind == PART_PACKED)
            leaves[index] = vector_pack(arena, leaves[index]);
        const Str *texts = leaves[index]->texts;
        for (size_t i = 0; part->kind >= PART_TEXT && i < count; i++)
            sizes[i] += texts[i].size;
    }
    return (RecordBatch){layout, keys, leaves, sizes, count};
}

static void write_front(const RecordBatch *batch, char *const *places)
{
    const size_t *texts = batch->layout->texts.items, *sizes = batch->sizes;
    const Key *keys = batch->keys;
    Vector *const *leaves = batch->leaves;
    size_t text_count = batch->layout->texts.count;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        Str key = keys ? key_bytes(&keys[i]) : STR_EMPTY;
        store64(places[i], sizes[i] | key.size << 32);
        char *to = copy_padded(places[i] + RECORD_HEADER_BYTES, key.data, key.size);
        for (size_t j = 0; j < text_count; j++) {
            const Vector *leaf = leaves[texts[j]];
            Str text = leaf->texts[i];
            store32(to, leaf->valid[i] ? (uint32_t)text.size : NULL_SIZE);
            to = copy_padded(to + sizeof(uint32_t), text.data, text.size);
        }
    }
}

static ALWAYS_INLINE void write_slots(const RecordBatch *batch, char *const *places,
                                      const Vector *leaf, size_t from_end, size_t width)
{
    const size_t *sizes = batch->sizes;
    const uint8_t *valid = leaf->valid;
    const char *data = leaf->data;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        char *to = places[i] + sizes[i] - from_end;
        *to = (char)valid[i];
        memcpy(to + 1, data + i * width, width);
    }
}

void records_write(const RecordBatch *batch, char *const *places)
{
    const RecordLayout *layout = batch->layout;
    write_front(batch, places);
    for (size_t index = 0; index < layout->parts.count; index++) {
        const Part *part = &layout->parts.items[index];
        if (!index || part->kind >= PART_TEXT)
            continue;
        const Vector *leaf = batch->leaves[index];
        size_t from_end = layout->fixed_bytes - part->offset;
        switch (part->kind == PART_FIXED ? part->width : 0) {
        case 0: write_slots(batch, places, leaf, from_end, 0); break;
        case 1: write_slots(batch, places, leaf, from_end, 1); break;
        case 4: write_slots(batch, places, leaf, from_end, 4); break;
        case 8: write_slots(batch, places, leaf, from_end, 8); break;
        default: write_slots(batch, places, leaf, from_end, 16);
        }
    }
    for (size_t i = 0; layout->tag != NO_TAG && i < batch->count; i++)
        places[i][batch->sizes[i] - 1] = (char)layout->tag;
}

static ALWAYS_INLINE void read_slots(const char *const *fixed, size_t offset, Vector *leaf,
                                     size_t width)
{
    uint8_t *restrict valid = leaf->valid;
    char *restrict data = leaf->data;
    for (size_t i = 0, count = leaf->count; i < count; i++) {
        valid[i] = (uint8_t)fixed[i][offset];
        memcpy(data + i * width, fixed[i] + offset + 1, width);
    }
}

static Vector *read_fixed(Arena *arena, const Part *part, const char *const *fixed, size_t count)
{
    Vector *leaf = part->kind == PART_TUPLE ? vector_tuple(arena, NULL, part->width, count)
                                            : vector_new(arena, part->type->kind, count);
    switch (part->kind == PART_FIXED ? part->width : 0) {
    case 0: read_slots(fixed, part->offset, leaf, 0); break;
    case 1: read_slots(fixed, part->offset, leaf, 1); break;
    case 4: read_slots(fixed, part->offset, leaf, 4); break;
    case 8: read_slots(fixed, part->offset, leaf, 8); break;
    default: read_slots(fixed, part->offset, leaf, 16);
    }
    return leaf;
}

static Vector *read_texts(Arena *arena, const Part *part, const char **restrict cursors,
                          size_t count)
{
    Vector *leaf =
        vector_new(arena, part->kind == PART_TEXT ? part->type->kind : KIND_BYTES, count);
    uint8_t *restrict valid = leaf->valid;
    Str *restrict texts = leaf->texts;
    for (size_t i = 0; i < count; i++) {
        uint32_t size = load32(cursors[i]);
        valid[i] = size != NULL_SIZE;
        texts[i] = (Str){cursors[i] + sizeof size, size + (size == NULL_SIZE)};
        cursors[i] = str_end(texts[i]);
    }
    return part->kind == PART_PACKED ? vector_unpack(arena, leaf, part->type) : leaf;
}

Vector *records_read(Arena *arena, const RecordLayout *layout, const char *const *records,
                     size_t count)
{
    const char **cursors = NEW_ARRAY(arena, const char *, count),
               **fixed = NEW_ARRAY(arena, const char *, count);
    bool has_fields = layout->texts.count || layout->parts.count > 1;
    for (size_t i = 0; has_fields && i < count; i++) {
        __builtin_prefetch(records[MIN(i + AHEAD, count - 1)]);
        __builtin_prefetch(records[MIN(i + AHEAD, count - 1)] + 64);
        cursors[i] = str_end(record_key(records[i]));
        fixed[i] = records[i] + record_size(records[i]) - layout->fixed_bytes;
        __builtin_prefetch(fixed[i] + layout->fixed_bytes - 1);
    }
    Vector **leaves = NEW_ARRAY(arena, Vector *, layout->parts.count);
    for (size_t index = 0; index < layout->parts.count; index++) {
        const Part *part = &layout->parts.items[index];
        if (part->kind >= PART_TEXT)
            leaves[index] = read_texts(arena, part, cursors, count);
        else
            leaves[index] = index ? read_fixed(arena, part, fixed, count)
                                  : vector_tuple(arena, NULL, part->width, count);
        if (index)
            leaves[part->parent]->children[part->position] = leaves[index];
    }
    return leaves[0];
}
