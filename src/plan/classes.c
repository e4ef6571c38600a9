/* Chooses between the native form of a function or format and a Java class of that name.
 *
 * As in Pig, a class in the user's jars comes first. Then comes the native form, and last a class
 * of Pig's own that has none. */
#include "plan/bind.h"

/* `own` is the user's class that would have come first, if Java were there to run it. */
static bool note_native(Planner *planner, const char *own, Span span, Error *error)
{
    static const Cause cause = {
        "a registered jar has its own class of this name, but the built-in one was used",
        "To run the jar's, install a JDK and fetch Pig's jars with `make jars`. If the built-in "
        "one "
        "will do, remove the REGISTER."};
    return !own || planner_note(planner, &cause, span, error);
}

static bool is_inline(const Planner *planner, const char *name)
{
    for (const Function *row = planner->families[0]; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return true;
    return false;
}

/* An unknown name is tried again in each package of udf.import.list. */
static bool resolve_native(const Planner *planner, const char *name, Binding *binding)
{
    if (function_resolve(planner->families, name, binding))
        return true;
    if (!binding->error->lacks_function)
        return false;
    Error unknown = *binding->error;
    Strings names = jars_imported_names(planner->jars, name);
    for (size_t i = 0; i < names.count; i++) {
        if (function_resolve(planner->families, names.items[i], binding))
            return true;
        if (!binding->error->lacks_function)
            return false;
    }
    *binding->error = unknown;
    return false;
}

bool planner_resolve(Planner *planner, const char *name, Span span, Binding *binding)
{
    Jars *jars = planner->jars;
    const char *class = is_inline(planner, name) ? NULL : jars_find(jars, name, BEFORE_NATIVE);
    if (class && jars_can_run(jars, binding->error))
        return jars_bind(jars, class, binding);
    if (resolve_native(planner, name, binding))
        return note_native(planner, class, span, binding->error);
    return binding->error->lacks_function && (class = jars_find(jars, name, ANYWHERE)) &&
           jars_bind(jars, class, binding);
}

const Format *planner_find_format(Planner *planner, AstFunction function, FormatSetup *setup)
{
    Jars *jars = planner->jars;
    const char *class = jars_find(jars, function.name, BEFORE_NATIVE);
    if (class && jars_can_run(jars, setup->error))
        return jars_format(jars, class, setup);
    const Format *format = format_find(function.name, setup->error);
    if (format)
        return note_native(planner, class, function.span, setup->error) ? format : NULL;
    class = jars_find(jars, function.name, ANYWHERE);
    return class ? jars_format(jars, class, setup) : NULL;
}
