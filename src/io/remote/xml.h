/* Small XML documents, such as a server's replies, as a list of their elements. Only the five
 * standard entities are expanded. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *path; /* such as "Error/Code" */
    const char *text; /* of an element without children */
} XmlElement;

/* In the order in which they end, so the root is last. */
typedef LIST(XmlElement) XmlElements;

/* Empty if the text is not XML. */
XmlElements xml_parse(Arena *arena, Str text);
/* The text of the first element with this path, or NULL. */
const char *xml_find(const XmlElements *elements, const char *path);
void xml_add_element(Buffer *out, const char *name, const char *text);
