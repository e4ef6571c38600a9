#include "functions/function.h"

extern const Function aggregate_functions[];
extern const Function bag_functions[];
extern const Function bloom_functions[];
extern const Function classifying_functions[];
extern const Function constructor_functions[];
extern const Function control_functions[];
extern const Function date_arithmetic_functions[];
extern const Function datetime_functions[];
extern const Function digest_functions[];
extern const Function dimension_functions[];
extern const Function extreme_functions[];
extern const Function invoker_functions[];
extern const Function iso_date_functions[];
extern const Function letter_case_functions[];
extern const Function map_functions[];
extern const Function matching_functions[];
extern const Function math_functions[];
extern const Function quantile_functions[];
extern const Function replacing_functions[];
extern const Function rounding_functions[];
extern const Function session_functions[];
extern const Function set_functions[];
extern const Function splitting_functions[];
extern const Function sprintf_functions[];
extern const Function statistic_functions[];
extern const Function substring_functions[];
extern const Function token_functions[];
extern const Function top_functions[];
extern const Function tuple_functions[];
extern const Function url_functions[];
extern const Function window_functions[];
extern const Function xpath_functions[];

// clang-format off
const Function *const builtin_families[] = {
    aggregate_functions,
    bag_functions,
    bloom_functions,
    classifying_functions,
    constructor_functions,
    control_functions,
    date_arithmetic_functions,
    datetime_functions,
    digest_functions,
    dimension_functions,
    extreme_functions,
    invoker_functions,
    iso_date_functions,
    letter_case_functions,
    map_functions,
    matching_functions,
    math_functions,
    quantile_functions,
    replacing_functions,
    rounding_functions,
    session_functions,
    set_functions,
    splitting_functions,
    sprintf_functions,
    statistic_functions,
    substring_functions,
    token_functions,
    top_functions,
    tuple_functions,
    url_functions,
    window_functions,
    xpath_functions,
    NULL,
};
// clang-format on

Vector *call_result(const Call *call)
{
    const Type *type = call->bound->result;
    if (type->kind == KIND_TUPLE)
        return vector_tuple(call->context->arena, NULL, type->field_count, call->row_count);
    return vector_new(call->context->arena, type->kind, call->row_count);
}

bool aggregate_save(Call *call, void *const *states, Vector *out)
{
    const Aggregate *aggregate = call->bound->function->aggregate;
    if (aggregate->save)
        return aggregate->save(call, states, out);
    for (size_t i = 0; i < call->row_count; i++)
        out->texts[i] = (Str){states[i], call->bound->state_bytes};
    return true;
}
