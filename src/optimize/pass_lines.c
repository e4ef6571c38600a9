/* Lines without a schema that only go to a command, or from one to a STORE, would be cut into
 * fields just to be joined again by the same delimiter. They are passed on uncut. */
#include "optimize/optimize.h"

#include "formats/delimited.h"

/* What separates the fields that the node reads or stores; -1 unless it is plain delimited text. */
static int delimiter_of(const Node *node)
{
    bool is_plain = node->kind == NODE_STREAM || node->format == &text_loader ||
                    (node->format == &pig_storage && node->setup.option_count <= 1);
    return is_plain ? (uint8_t)((const DelimitedOptions *)node->setup.data)->delimiter : -1;
}

static bool writes_lines_back(const Node *reader, const Node *writer)
{
    int written = writer->kind == NODE_STREAM   ? (uint8_t)writer->command->input_delimiter
                  : reader->kind == NODE_STREAM ? delimiter_of(writer)
                                                : -1;
    return written >= 0 && (written == delimiter_of(reader) || delimiter_of(reader) == '\n');
}

void rule_pass_lines(RunPlan *plan)
{
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        bool passes = (node->kind == NODE_LOAD || node->kind == NODE_STREAM) &&
                      node->type->kind == KIND_OPEN_TUPLE && !node->conditions.count;
        for (size_t j = 0; j < node->consumers.count && passes; j++)
            passes = writes_lines_back(node, node->consumers.items[j].node);
        node->setup.passes_lines = passes;
    }
}
