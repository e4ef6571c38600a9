/* Sugiyama's method. A link that skips layers gets a narrow place in each of them. Sweeps up and
 * down then sort each layer by the mean position of its neighbours in the layer before, and move it
 * as near to those positions as the widths allow. */
#include "inspect/layout.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_BOXES = 200, MOST_PLACES = 10000, SWEEPS = 8 };
static const double gap = 24, layer_gap = 34, margin = 4;

typedef struct Place Place;
typedef LIST(Place *) Places;

/* Of a box, or of a link on its way through a layer. */
struct Place {
    double width;
    double x, wish; /* of its middle */
    size_t turn;    /* in its layer, which settles ties */
    Places above, below;
};

typedef struct {
    Places places;
    double top, height;
} Layer;

/* Each box is as far down as its readers allow, so that a late input stands beside its use. */
static size_t *rank_boxes(Arena *arena, const Layout *layout)
{
    size_t count = layout->boxes.count, *ranks = NEW_ZEROS(arena, size_t, count);
    const Link *links = layout->links.items;
    for (size_t box = 0; box < count; box++)
        for (size_t i = 0; i < layout->links.count; i++)
            if (links[i].to == box)
                ranks[box] = MAX(ranks[box], ranks[links[i].from] + 1);
    for (size_t box = count; box--;) {
        size_t lowest = SIZE_MAX;
        for (size_t i = 0; i < layout->links.count; i++)
            if (links[i].from == box)
                lowest = MIN(lowest, ranks[links[i].to] - 1);
        ranks[box] = lowest == SIZE_MAX ? ranks[box] : lowest;
    }
    return ranks;
}

static Place *add_place(Arena *arena, Layer *layer, double width)
{
    Place *place = CLONE(arena, (&(Place){width, .turn = layer->places.count}));
    LIST_ADD(arena, layer->places, place);
    return place;
}

static int compare_wishes(const void *left, const void *right)
{
    const Place *a = *(Place *const *)left, *b = *(Place *const *)right;
    return a->wish != b->wish ? (a->wish > b->wish) - (a->wish < b->wish)
                              : (a->turn > b->turn) - (a->turn < b->turn);
}

/* Places that would overlap are joined into a block, which sits where its members want on average.
 * A position is held less the room that all places to its left need. */
static void pack(Arena *arena, const Places *places)
{
    typedef struct {
        double sum, count;
        size_t first;
    } Block;
    ArenaMark mark = arena_mark(arena);
    Block *blocks = NEW_ARRAY(arena, Block, places->count);
    size_t count = 0;
    double room = 0;
    for (size_t i = 0; i < places->count; i++) {
        Place *place = places->items[i];
        place->turn = i;
        place->x = room + place->width / 2;
        room += place->width + gap;
        Block block = {place->wish - place->x, 1, i};
        while (count && blocks[count - 1].sum / blocks[count - 1].count > block.sum / block.count) {
            Block left = blocks[--count];
            block = (Block){left.sum + block.sum, left.count + block.count, left.first};
        }
        blocks[count++] = block;
    }
    for (size_t end = places->count; count--; end = blocks[count].first)
        for (size_t i = blocks[count].first; i < end; i++)
            places->items[i]->x += blocks[count].sum / blocks[count].count;
    arena_rewind(arena, mark);
}

static void settle(Arena *arena, const Places *places, bool looks_up)
{
    for (size_t i = 0; i < places->count; i++) {
        Place *place = places->items[i];
        const Places *near = looks_up ? &place->above : &place->below;
        place->wish = near->count ? 0 : place->x;
        for (size_t j = 0; j < near->count; j++)
            place->wish += near->items[j]->x / (double)near->count;
        place->wish = round(place->wish);
    }
    qsort(places->items, places->count, sizeof(Place *), compare_wishes);
    pack(arena, places);
}

/* Moves all into view, and gives the layers their tops. */
static Point frame(Layer *layers, size_t count)
{
    double left = INFINITY, right = -INFINITY, top = margin;
    for (size_t i = 0; i < count; i++) {
        const Places *places = &layers[i].places;
        const Place *first = places->items[0], *last = places->items[places->count - 1];
        left = MIN(left, first->x - first->width / 2 - margin);
        right = MAX(right, last->x + last->width / 2 + margin);
        layers[i].top = top;
        top += layers[i].height + layer_gap;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < layers[i].places.count; j++)
            layers[i].places.items[j]->x -= left;
    return (Point){right - left, top - layer_gap + margin};
}

/* Where a link meets a place: off the middle, toward the side that it goes to. */
static double port(const Place *place, const Place *toward)
{
    return place->x + place->width * 0.4 * tanh((toward->x - place->x) / 400);
}

/* `way` has the link's place in each layer, from `layer` on. */
static void route(Arena *arena, Link *link, const Places *way, const Layer *layer, double height)
{
    for (size_t i = 0; i < way->count; i++, layer++) {
        double x = port(way->items[i], way->items[i ? i - 1 : 1]);
        LIST_ADD(arena, link->points, (Point){x, layer->top + (i ? 0 : height)});
        LIST_ADD(arena, link->points,
                 (Point){x, layer->top + (i + 1 < way->count ? layer->height : 0)});
    }
}

bool layout_arrange(Arena *arena, Layout *layout)
{
    size_t box_count = layout->boxes.count, layer_count = 0, place_count = box_count;
    if (box_count > MOST_BOXES || layout->links.count > MOST_PLACES)
        return false;
    const size_t *ranks = rank_boxes(arena, layout);
    Layer *layers = NEW_ZEROS(arena, Layer, box_count);
    Place **places = NEW_ARRAY(arena, Place *, box_count);
    for (size_t i = 0; i < box_count; i++) {
        Layer *layer = &layers[ranks[i]];
        places[i] = add_place(arena, layer, layout->box_width);
        layer->height = MAX(layer->height, layout->boxes.items[i].height);
        layer_count = MAX(layer_count, ranks[i] + 1);
    }
    Places *ways = NEW_ZEROS(arena, Places, layout->links.count);
    for (size_t i = 0; i < layout->links.count; i++) {
        const Link *link = &layout->links.items[i];
        LIST_ADD(arena, ways[i], places[link->from]);
        for (size_t rank = ranks[link->from] + 1; rank <= ranks[link->to]; rank++) {
            Place *upper = ways[i].items[ways[i].count - 1],
                  *lower = rank < ranks[link->to] ? add_place(arena, &layers[rank], 0)
                                                  : places[link->to];
            LIST_ADD(arena, upper->below, lower);
            LIST_ADD(arena, lower->above, upper);
            LIST_ADD(arena, ways[i], lower);
        }
        if ((place_count += ways[i].count - 2) > MOST_PLACES)
            return false;
    }
    for (size_t sweep = 0; sweep <= SWEEPS; sweep++)
        for (size_t i = 0; i < layer_count; i++)
            settle(arena, &layers[sweep % 2 ? layer_count - 1 - i : i].places, sweep % 2 == 0);
    layout->size = frame(layers, layer_count);
    for (size_t i = 0; i < box_count; i++)
        layout->boxes.items[i].corner =
            (Point){places[i]->x - layout->box_width / 2, layers[ranks[i]].top};
    for (size_t i = 0; i < layout->links.count; i++) {
        Link *link = &layout->links.items[i];
        route(arena, link, &ways[i], &layers[ranks[link->from]],
              layout->boxes.items[link->from].height);
    }
    return true;
}
