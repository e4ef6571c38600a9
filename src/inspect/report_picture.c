/* The plan of a run as SVG: a card for each step. Its text is in a fixed-width font, so that its
 * size is known without a browser. */
#include "inspect/layout.h"
#include "inspect/report.h"
#include "inspect/visible.h"

/* In pixels, which suit the fonts of report.css. */
enum {
    CARD_WIDTH = 356,
    INSET = 12,
    LINE_HEIGHT = 16,
    HEAD_HEIGHT = 22,
    FOOT_HEIGHT = 46,
};
enum { LINE_COLUMNS = 45, MOST_STATEMENT_LINES = 3, MOST_COMMENTS = 4 };

typedef struct {
    Strings lines; /* as markup */
    size_t statement_lines;
} Card;

/* Folds the text, and cuts it at the end of the last line that it may have. */
static void add_folded(Arena *arena, Strings *lines, const char *text, size_t most_lines)
{
    for (Str rest = str_of(text); rest.size && most_lines--;) {
        Buffer line = {0};
        size_t size = most_lines ? visible_fold(rest, LINE_COLUMNS) : rest.size;
        add_visible(&line, (Str){rest.data, size}, LINE_COLUMNS);
        LIST_ADD(arena, *lines, markup_text(arena, buffer_finish(&line, arena)));
        rest = str_from(rest, size);
    }
}

static Card card_of(Arena *arena, const ReportedStep *step)
{
    Card card = {0};
    add_folded(arena, &card.lines, step->statement, MOST_STATEMENT_LINES);
    card.statement_lines = card.lines.count;
    Strings comments = step_comments(arena, step);
    for (size_t i = 0; i < MIN(comments.count, MOST_COMMENTS); i++)
        add_folded(arena, &card.lines, comments.items[i], 1);
    return card;
}

static void add_text(Buffer *out, const char *class, double x, double y, const char *markup)
{
    buffer_printf(out, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\">%s</text>", class, x, y, markup);
}

static void draw_card(Arena *arena, const ReportedStep *step, const Card *card, Box box,
                      double share, Buffer *out)
{
    static const double figure_offsets[FIGURE_COUNT] = {0, 112, 192, 268};
    buffer_printf(out,
                  "<g class=\"step %s\" transform=\"translate(%.0f %.0f)\"><title>%s</title>"
                  "<rect class=\"card\" width=\"%d\" height=\"%.0f\" rx=\"8\"/>",
                  step_class(step), box.corner.x, box.corner.y,
                  markup_text(arena, str_of(step->statement)), CARD_WIDTH, box.height);
    add_text(
        out, "job", INSET, 17,
        arena_printf(arena, "job %zu · %s", step->job.job, step->job.reduces ? "reduce" : "map"));
    if (step->file)
        add_text(out, "place", CARD_WIDTH - INSET, 17, arena_printf(arena, "line %zu", step->line));
    for (size_t i = 0; i < card->lines.count; i++)
        add_text(out, i < card->statement_lines ? "statement" : "comment", INSET,
                 (double)(HEAD_HEIGHT + 13 + i * LINE_HEIGHT), card->lines.items[i]);
    double foot = box.height - FOOT_HEIGHT, width = CARD_WIDTH - 2 * INSET;
    for (size_t i = 0; i < 2; i++)
        buffer_printf(out,
                      "<rect class=\"%s\" x=\"%d\" y=\"%.0f\" width=\"%.1f\" height=\"3\" "
                      "rx=\"1.5\"/>",
                      i ? "share" : "track", INSET, foot + 5, i ? share * width : width);
    Figures figures = step_figures(arena, step);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        add_text(out, "value", INSET + figure_offsets[i], foot + 25, figures.texts[i]);
        add_text(out, "unit", INSET + figure_offsets[i], foot + 37, figure_names.texts[i]);
    }
    buffer_add_text(out, "</g>\n");
}

static void draw_link(const Link *link, bool is_scalar, Buffer *out)
{
    enum { ARROW = 6 };
    const Point *points = link->points.items;
    Point end = points[link->points.count - 1];
    buffer_printf(out, "<path class=\"link%s\" d=\"M%.0f %.0f", is_scalar ? " scalar" : "",
                  points->x, points->y);
    for (size_t i = 1; i + 1 < link->points.count; i += 2) {
        Point from = points[i], to = points[i + 1];
        to.y = MIN(to.y, end.y - ARROW);
        double middle = (from.y + to.y) / 2;
        buffer_printf(out, "V%.0fC%.0f %.0f %.0f %.0f %.0f %.0f", from.y, from.x, middle, to.x,
                      middle, to.x, to.y);
    }
    buffer_printf(out, "\"/><path class=\"arrow\" d=\"M%.0f %.0fl-4 -%dh8z\"/>\n", end.x, end.y,
                  ARROW + 1);
}

bool report_picture(Arena *arena, const ReportedRun *run, Buffer *out)
{
    const ReportedStep *steps = run->steps.items;
    Card *cards = NEW_ARRAY(arena, Card, run->steps.count);
    Layout layout = {CARD_WIDTH};
    int64_t nanoseconds = 1;
    for (size_t i = 0; i < run->steps.count; i++) {
        cards[i] = card_of(arena, &steps[i]);
        nanoseconds += steps[i].cost.nanoseconds;
        LIST_ADD(arena, layout.boxes,
                 (Box){(double)(HEAD_HEIGHT + cards[i].lines.count * LINE_HEIGHT + FOOT_HEIGHT)});
        for (size_t j = 0; j < steps[i].inputs.count; j++)
            LIST_ADD(arena, layout.links, (Link){steps[i].inputs.items[j].step, i});
    }
    if (!layout_arrange(arena, &layout))
        return false;
    /* It shrinks with the window for as long as it can be read, and then scrolls. */
    buffer_printf(out,
                  "<figure><svg viewBox=\"0 0 %.0f %.0f\" style=\"max-width:%.0fpx;"
                  "min-width:%.0fpx\" aria-label=\"The plan of run %zu\">\n",
                  layout.size.x, layout.size.y, layout.size.x, layout.size.x * 0.7, run->number);
    const Link *link = layout.links.items;
    for (size_t i = 0; i < run->steps.count; i++) {
        for (size_t j = 0; j < steps[i].inputs.count; j++)
            draw_link(link++, steps[i].inputs.items[j].is_scalar, out);
        draw_card(arena, &steps[i], &cards[i], layout.boxes.items[i],
                  (double)steps[i].cost.nanoseconds / (double)nanoseconds, out);
    }
    buffer_add_text(out, "</svg></figure>\n");
    return true;
}
