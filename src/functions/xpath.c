/* Piggybank's XPath functions, on libxml2. Nothing outside the text is ever read: no external
 * entity, no DTD, no network. */
#include "functions/text.h"

#include "base/library.h"
#include "data/value.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

// clang-format off
#define XML_FUNCTIONS(X) \
    X(xmlFreeDoc) X(xmlInitParser) X(xmlMemGet) X(xmlReadMemory) X(xmlSetGenericErrorFunc) \
    X(xmlXPathCastNodeToString) X(xmlXPathCastToString) X(xmlXPathCompile) X(xmlXPathCompiledEval) \
    X(xmlXPathFreeCompExpr) X(xmlXPathFreeContext) X(xmlXPathFreeObject) X(xmlXPathNewContext)
// clang-format on

static struct {
    XML_FUNCTIONS(LIBRARY_POINTER)
    xmlFreeFunc release;
} xml;

static void start(void)
{
    xml.xmlInitParser();
    xml.xmlMemGet(&xml.release, NULL, NULL, NULL);
}

/* A thread's own, since libxml2 writes to a compiled path as it uses it. */
typedef struct {
    xmlXPathContext *evaluator;
    Buffer path;
    xmlXPathCompExpr *compiled; /* of `path` */
} Searcher;

static void stay_silent(void *state, const char *format, ...) {}

static void searcher_free(void *object)
{
    Searcher *searcher = object;
    xml.xmlXPathFreeCompExpr(searcher->compiled);
    xml.xmlXPathFreeContext(searcher->evaluator);
    buffer_free(&searcher->path);
}

static Searcher *searcher_of(Call *call)
{
    static const char *const symbols[] = {XML_FUNCTIONS(LIBRARY_SYMBOL)};
    static Library library = {"libxml2.so.2", "XPath", symbols, LENGTH(symbols), &xml, start};
    Searcher *searcher = context_local(call->context, call->bound, sizeof *searcher);
    if (!library_open(&library, call->context->error))
        return NULL;
    xml.xmlSetGenericErrorFunc(NULL, stay_silent); /* for this thread */
    if (!searcher->evaluator) {
        searcher->evaluator = xml.xmlXPathNewContext(NULL);
        arena_defer(call->context->lasting, searcher_free, searcher);
    }
    return searcher;
}

/* In a path of bare names, XPathAll takes each name at any depth below the one before. */
static Str at_any_depth(Arena *arena, Str path)
{
    const char *text = str_to_c(arena, path);
    if (strpbrk(text, "[]()@*|: ") || strstr(text, "//") || *text == '.' || strstr(text, "/."))
        return path;
    Buffer deep = {0};
    for (const char *c = text + (*text == '/'); *c; c += *c == '/') {
        buffer_printf(&deep, "//%.*s", (int)strcspn(c, "/"), c);
        c += strcspn(c, "/");
    }
    return buffer_finish(&deep, arena);
}

static void drop_namespaces(xmlNode *node)
{
    for (; node; node = node->next) {
        if (node->type != XML_ELEMENT_NODE)
            continue;
        node->ns = NULL;
        for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
            attribute->ns = NULL;
        drop_namespaces(node->children); /* The parser allows 256 levels. */
    }
}

static Str take_text(Arena *arena, xmlChar *text)
{
    Str copy = str_copy(arena, text ? str_of((char *)text) : STR_EMPTY);
    xml.release(text);
    return copy;
}

/* XPathAll puts a comma and a space between the texts of an element's children. */
static Str listed_text(Arena *arena, xmlNode *node)
{
    if (node->type != XML_ELEMENT_NODE)
        return take_text(arena, xml.xmlXPathCastNodeToString(node));
    Buffer text = {0};
    bool follows_element = false;
    for (xmlNode *child = node->children; child; child = child->next) {
        bool is_element = child->type == XML_ELEMENT_NODE;
        if (child->type == XML_COMMENT_NODE || child->type == XML_PI_NODE)
            continue;
        Str part = take_text(arena, xml.xmlXPathCastNodeToString(child));
        buffer_add_text(&text,
                        text.size && part.size && (is_element || follows_element) ? ", " : "");
        buffer_add_str(&text, part);
        follows_element = is_element;
    }
    return buffer_finish(&text, arena);
}

static void take_result(Arena *arena, xmlXPathObject *result, bool wants_all, Texts *found)
{
    if (!wants_all || result->type != XPATH_NODESET) {
        LIST_ADD(arena, *found, take_text(arena, xml.xmlXPathCastToString(result)));
        return;
    }
    for (int i = 0; result->nodesetval && i < result->nodesetval->nodeNr; i++)
        LIST_ADD(arena, *found, listed_text(arena, result->nodesetval->nodeTab[i]));
}

/* Returns why there is no result, or NULL. */
static const Cause *search_row(Call *call, Searcher *searcher, size_t row, bool wants_all,
                               Texts *found, Str *culprit)
{
    static const Cause bad_xml = {"text that is not well-formed XML gave null"},
                       bad_path = {"a path that is not XPath 1.0 gave null",
                                   "Write names without the prefix of their namespace."};
    Arena *arena = call->context->arena;
    Str text = call->args[0]->texts[row], path = *culprit = call->args[1]->texts[row];
    bool ignores_namespaces = call->arg_count < 4 || call->args[3]->booleans[row];
    if (wants_all && ignores_namespaces)
        path = at_any_depth(arena, path);
    if (!searcher->compiled || !str_equal(buffer_str(&searcher->path), path)) {
        xml.xmlXPathFreeCompExpr(searcher->compiled);
        searcher->compiled = xml.xmlXPathCompile((xmlChar *)str_to_c(arena, path));
        searcher->path.size = 0;
        buffer_add_str(&searcher->path, path);
    }
    if (!searcher->compiled)
        return &bad_path;
    int options = XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR |
                  XML_PARSE_NOWARNING;
    xmlDoc *document = text.size <= INT32_MAX
                           ? xml.xmlReadMemory(text.data, (int)text.size, NULL, NULL, options)
                           : NULL;
    if (!document) {
        *culprit = text;
        return &bad_xml;
    }
    if (ignores_namespaces)
        drop_namespaces(document->children);
    searcher->evaluator->doc = document;
    searcher->evaluator->node = (xmlNode *)document;
    xmlXPathObject *result = xml.xmlXPathCompiledEval(searcher->compiled, searcher->evaluator);
    const Cause *cause = result ? NULL : &bad_path;
    if (result)
        take_result(arena, result, wants_all, found);
    xml.xmlXPathFreeObject(result);
    xml.xmlFreeDoc(document);
    return cause;
}

static bool xpath(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    Searcher *searcher = searcher_of(call);
    bool wants_all = out->kind == KIND_OPEN_TUPLE;
    Texts found = {NEW(arena, Str), 0, 1};
    for (size_t i = 0; searcher && i < call->row_count; i++) {
        size_t first = found.count;
        Str culprit;
        const Cause *cause = search_row(call, searcher, i, wants_all, &found, &culprit);
        if (cause && !context_note(call->context, cause, value_text(KIND_CHARARRAY, culprit)))
            return false;
        if (cause)
            vector_set_null(out, i);
        else if (wants_all)
            out->ranges[i] = (Range){(uint32_t)first, (uint32_t)(found.count - first)};
        else
            out->texts[i] = found.items[first];
    }
    if (wants_all)
        out->children[0] = vector_of_texts(arena, found.items, found.count);
    return searcher;
}

static bool bind_all(Binding *binding)
{
    binding->bound.result = type_holding(binding->arena, KIND_OPEN_TUPLE, type_of(KIND_CHARARRAY));
    return true;
}

const Function xpath_functions[] = {
    {PIGGYBANK "xml.XPath", "(chararray, chararray, boolean?, boolean?) -> chararray", xpath, 0,
     "The text of the first node that an XPath 1.0 path selects; namespaces are ignored unless the "
     "fourth argument is false."},
    {PIGGYBANK "xml.XPathAll", "(chararray, chararray, boolean?, boolean?) -> ?", xpath, 0,
     "As XPath, but a tuple with the text of every node.", bind_all},
    {.summary = "XML"},
};
